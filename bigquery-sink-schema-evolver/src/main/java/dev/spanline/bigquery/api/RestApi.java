package dev.spanline.bigquery.api;

import com.google.api.client.googleapis.json.GoogleJsonError;
import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.bigquery.Bigquery;
import com.google.api.services.bigquery.BigqueryRequest;
import com.google.api.services.bigquery.model.Dataset;
import com.google.api.services.bigquery.model.DatasetList;
import com.google.api.services.bigquery.model.Routine;
import com.google.api.services.bigquery.model.Table;
import com.google.auth.Credentials;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.common.TokenFailures;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * BigQuery's REST API, through Google's generated client. {@code google-cloud-bigquery} cannot send
 * If-Match, and would drop from a patch the attributes of a column that it does not model. Every
 * method blocks, and throws an ApiFailure.
 */
public final class RestApi {
  private static final long MAX_LISTED_DATASETS = 50;
  private static final Set<String> TRANSIENT_REASONS =
      Set.of(
          "rateLimitExceeded",
          "jobRateLimitExceeded",
          "quotaExceeded",
          "backendError",
          "jobBackendError",
          "internalError",
          "jobInternalError",
          "tableUnavailable");

  interface Call<T> {
    BigqueryRequest<T> build(Bigquery client) throws IOException;
  }

  private final Bigquery client;

  public RestApi(String rootUrl, @Nullable Credentials credentials, Duration timeout) {
    HttpRequestInitializer setUp =
        request -> {
          if (credentials != null) {
            new HttpCredentialsAdapter(credentials).initialize(request);
          }
          request
              .setConnectTimeout((int) timeout.toMillis())
              .setReadTimeout((int) timeout.toMillis());
        };
    this.client =
        new Bigquery.Builder(new NetHttpTransport(), GsonFactory.getDefaultInstance(), setUp)
            .setRootUrl(rootUrl)
            .setApplicationName("Spanline")
            .build();
  }

  public String address() {
    return client.getRootUrl();
  }

  public Optional<Table> table(TableId id) {
    return find(api -> api.tables().get(id.project(), id.dataset(), id.table()));
  }

  public Table create(TableId id, Table table) {
    return find(api -> api.tables().insert(id.project(), id.dataset(), table))
        .orElseThrow(
            () ->
                new ApiFailure(
                    Kind.FATAL,
                    "The dataset %s.%s does not exist. Create it, then restart the task."
                        .formatted(id.project(), id.dataset())));
  }

  /** Applies the changes only if the table is still as it was read. */
  public Table patch(TableId id, Table read, Table changes) {
    return execute(
        api -> {
          Bigquery.Tables.Patch patch =
              api.tables().patch(id.project(), id.dataset(), id.table(), changes);
          patch.getRequestHeaders().setIfMatch(read.getEtag());
          return patch;
        });
  }

  public Optional<Routine> routine(TableId id) {
    return find(api -> api.routines().get(id.project(), id.dataset(), id.table()));
  }

  /** Creates a routine, or replaces the one that was read. */
  public void put(TableId id, @Nullable Routine read, Routine routine) {
    execute(
        api ->
            read == null
                ? api.routines().insert(id.project(), id.dataset(), routine)
                : api.routines().update(id.project(), id.dataset(), id.table(), routine));
  }

  public Optional<Dataset> dataset(String project, String dataset) {
    return find(api -> api.datasets().get(project, dataset));
  }

  /** The names of the first few. */
  public List<String> datasets(String project) {
    List<DatasetList.Datasets> found =
        execute(api -> api.datasets().list(project).setMaxResults(MAX_LISTED_DATASETS))
            .getDatasets();
    return found == null
        ? List.of()
        : found.stream().map(dataset -> dataset.getDatasetReference().getDatasetId()).toList();
  }

  <T> T execute(Call<T> call) {
    try {
      return send(call.build(client));
    } catch (GoogleJsonResponseException e) {
      throw failure(e).at(address());
    } catch (IOException e) {
      Throwable root = Throwables.getRootCause(e);
      throw new ApiFailure(
              TokenFailures.isRefusal(e) ? Kind.REFUSED : Kind.TRANSIENT,
              root.equals(e) ? e.toString() : e + ": " + root)
          .at(address());
    }
  }

  <T> Optional<T> find(Call<T> call) {
    try {
      return Optional.of(execute(call));
    } catch (ApiFailure e) {
      if (e.kind() == Kind.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The client takes a connection that ends among the headers for a malformed answer. */
  private static <T> T send(BigqueryRequest<T> request) throws IOException {
    try {
      return request.execute();
    } catch (IllegalArgumentException e) {
      throw new IOException("The answer was cut short or malformed", e);
    }
  }

  private static ApiFailure failure(GoogleJsonResponseException e) {
    GoogleJsonError error = e.getDetails();
    String message = error == null ? e.getStatusMessage() : error.getMessage();
    List<String> reasons =
        error == null || error.getErrors() == null
            ? List.of()
            : error.getErrors().stream().map(info -> String.valueOf(info.getReason())).toList();
    if (reasons.contains("bytesBilledLimitExceeded")) {
      return new ApiFailure(
          Kind.FATAL,
          "%s Raise %s. The query is smaller if the table is partitioned by commit or ingestion time, and for a shorter rewind."
              .formatted(message, SinkKeys.QUERY_BYTES));
    }
    boolean transientReason = !Collections.disjoint(reasons, TRANSIENT_REASONS);
    int status = e.getStatusCode();
    boolean cutShort = status < 400 || (error == null && Strings.isNullOrEmpty(e.getContent()));
    Kind refusal = status == 403 ? Kind.FORBIDDEN : Kind.REFUSED;
    // 409 and 412 mean that another writer came first; the next try reads what it did.
    Kind kind =
        switch (status) {
          case 404 -> Kind.NOT_FOUND;
          case 408, 409, 412, 429 -> Kind.TRANSIENT;
          default -> transientReason || cutShort || status >= 500 ? Kind.TRANSIENT : refusal;
        };
    return new ApiFailure(kind, "HTTP " + status + ": " + message);
  }
}
