package dev.spanline.bigquery.api;

import com.google.api.client.util.Data;
import com.google.api.services.bigquery.model.GetQueryResultsResponse;
import com.google.api.services.bigquery.model.JobReference;
import com.google.api.services.bigquery.model.QueryParameter;
import com.google.api.services.bigquery.model.QueryParameterType;
import com.google.api.services.bigquery.model.QueryParameterValue;
import com.google.api.services.bigquery.model.QueryRequest;
import com.google.api.services.bigquery.model.QueryResponse;
import com.google.api.services.bigquery.model.TableRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs SQL and reads its result page by page. */
public record Queries(RestApi rest, String project, Duration limit) {
  private static final Logger LOG = LoggerFactory.getLogger(Queries.class);
  private static final long ROWS_PER_PAGE = 5000;

  /** Beyond this the query is given up, so that its table reports why it is waiting. */
  private static final Duration LIMIT = Duration.ofMinutes(10);

  public Queries(RestApi rest, String project) {
    this(rest, project, LIMIT);
  }

  /**
   * Blocks, and throws an ApiFailure.
   *
   * @param parameters strings and whole numbers, by name
   * @param rows takes each row's cells as text, in which NULL is empty
   */
  public void run(String sql, Map<String, Object> parameters, Consumer<List<String>> rows) {
    QueryRequest request =
        new QueryRequest()
            .setQuery(sql)
            .setUseLegacySql(false)
            .setUseQueryCache(false)
            .setMaxResults(ROWS_PER_PAGE)
            .setParameterMode("NAMED")
            .setQueryParameters(parameters.entrySet().stream().map(Queries::parameter).toList());
    long deadline = System.nanoTime() + limit.toNanos();
    QueryResponse first = rest.execute(api -> api.jobs().query(project, request));
    deliver(first.getRows(), rows);
    boolean complete = Objects.equals(first.getJobComplete(), true);
    if (!complete) {
      LOG.info(
          "Waiting for BigQuery to finish the job {}: {}", first.getJobReference().getJobId(), sql);
    }
    String token = first.getPageToken();
    while (!complete || token != null) {
      if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
        throw new ApiFailure(
            ApiFailure.Kind.TRANSIENT,
            "The job " + first.getJobReference().getJobId() + " did not end in time.");
      }
      GetQueryResultsResponse page = page(first.getJobReference(), token);
      deliver(page.getRows(), rows);
      complete = Objects.equals(page.getJobComplete(), true);
      token = complete ? page.getPageToken() : token;
    }
  }

  /** BigQuery holds the request for some seconds while the job runs. */
  private GetQueryResultsResponse page(JobReference job, @Nullable String token) {
    return rest.execute(
        api ->
            api.jobs()
                .getQueryResults(project, job.getJobId())
                .setLocation(job.getLocation())
                .setMaxResults(ROWS_PER_PAGE)
                .setPageToken(token));
  }

  private static void deliver(@Nullable List<TableRow> page, Consumer<List<String>> rows) {
    for (TableRow row : page == null ? List.<TableRow>of() : page) {
      rows.accept(
          row.getF().stream()
              .map(
                  cell ->
                      cell.getV() == null || Data.isNull(cell.getV()) ? "" : cell.getV().toString())
              .toList());
    }
  }

  private static QueryParameter parameter(Map.Entry<String, Object> parameter) {
    String type = parameter.getValue() instanceof Number ? "INT64" : "STRING";
    return new QueryParameter()
        .setName(parameter.getKey())
        .setParameterType(new QueryParameterType().setType(type))
        .setParameterValue(new QueryParameterValue().setValue(parameter.getValue().toString()));
  }
}
