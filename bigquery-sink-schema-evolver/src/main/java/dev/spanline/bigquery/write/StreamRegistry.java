package dev.spanline.bigquery.write;

import static dev.spanline.bigquery.schema.BigQueryType.BOOL;
import static dev.spanline.bigquery.schema.BigQueryType.INT64;
import static dev.spanline.bigquery.schema.BigQueryType.STRING;
import static dev.spanline.bigquery.schema.RowField.required;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.cloud.bigquery.storage.v1.ProtoRows;
import com.google.protobuf.ByteString;
import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.api.AppendConnection;
import dev.spanline.bigquery.api.AppendConnection.Answer;
import dev.spanline.bigquery.api.BigQuery;
import dev.spanline.bigquery.row.RowBuffer;
import dev.spanline.bigquery.schema.Descriptors;
import dev.spanline.bigquery.schema.RowField;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.TableSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * The table, one per dataset, that lists the committed streams, since BigQuery cannot. A row says
 * that a stream may write a Kafka partition's records, or that it has been finalized.
 */
final class StreamRegistry {
  private static final String NAME = "_spanline_streams";
  private static final RowField TABLE_NAME = required(1, "table_name", STRING);
  private static final RowField TABLE_CREATED = required(2, "table_created", INT64);
  private static final RowField STREAM = required(3, "stream", STRING);
  private static final RowField TOPIC = required(4, "topic", STRING);
  private static final RowField PARTITION = required(5, "kafka_partition", INT64);
  private static final RowField FINALIZED = required(6, "finalized", BOOL);
  private static final List<RowField> COLUMNS =
      List.of(TABLE_NAME, TABLE_CREATED, STREAM, TOPIC, PARTITION, FINALIZED);
  private static final String OPEN_STREAMS =
      "SELECT DISTINCT stream, topic, kafka_partition FROM %1$s"
          + " WHERE table_name = @table AND table_created = @created AND stream NOT IN"
          + " (SELECT stream FROM %1$s WHERE table_name = @table AND finalized)";

  /** For this long after a table is recreated, even its live streams may be "not found". */
  private static final Duration CREATION_LAG = Duration.ofMinutes(15);

  private static final int APPEND_TIMEOUT_SECONDS = 30;

  private final BigQuery bigQuery;
  private final TableId table;
  private final TableId registry;

  StreamRegistry(BigQuery bigQuery, TableId table) {
    this.bigQuery = bigQuery;
    this.table = table;
    this.registry = new TableId(table.project(), table.dataset(), NAME);
  }

  void register(String stream, Set<TopicPartition> partitions, long tableCreated) {
    if (bigQuery.rest().table(registry).isEmpty()) {
      TableSpec spec =
          new TableSpec(
              registry, "", false, List.of(), "NONE", List.of(), List.of(TABLE_NAME.name()));
      bigQuery.rest().create(registry, spec.newTable(COLUMNS));
    }
    append(
        partitions.stream().map(partition -> row(stream, partition, tableCreated, false)).toList());
  }

  /** Ends every other stream that may write any of these partitions. */
  void finalizeOthers(String own, Set<TopicPartition> partitions, long tableCreated) {
    Map<String, TopicPartition> rivals = new HashMap<>();
    bigQuery
        .queries()
        .run(
            OPEN_STREAMS.formatted(registry.sql()),
            Map.of("table", table.table(), "created", tableCreated),
            row -> {
              TopicPartition partition =
                  new TopicPartition(row.get(1), Integer.parseInt(row.get(2)));
              if (partitions.contains(partition) && !row.get(0).equals(own)) {
                rivals.put(row.get(0), partition);
              }
            });
    if (!rivals.isEmpty()) {
      rivals.keySet().forEach(stream -> finalizeStream(stream, tableCreated));
      append(
          rivals.entrySet().stream()
              .map(rival -> row(rival.getKey(), rival.getValue(), tableCreated, true))
              .toList());
    }
  }

  private void finalizeStream(String stream, long tableCreated) {
    try {
      bigQuery.write().finalizeStream(stream);
    } catch (ApiFailure e) {
      boolean settled = System.currentTimeMillis() - tableCreated > CREATION_LAG.toMillis();
      if (e.kind() != Kind.STREAM_ENDED && !(e.kind() == Kind.NOT_FOUND && settled)) {
        throw e;
      }
    }
  }

  private ByteString row(String stream, TopicPartition partition, long created, boolean finalized) {
    RowBuffer row = new RowBuffer();
    row.string(TABLE_NAME.number(), table.table());
    row.int64(TABLE_CREATED.number(), created);
    row.string(STREAM.number(), stream);
    row.string(TOPIC.number(), partition.topic());
    row.int64(PARTITION.number(), partition.partition());
    row.bool(FINALIZED.number(), finalized);
    return ByteString.copyFrom(row.finish());
  }

  private void append(Collection<ByteString> rows) {
    Answer silence =
        new Answer(new ApiFailure(Kind.TRANSIENT, registry + " did not answer."), false);
    ApiFailure failure;
    try (AppendConnection connection =
        bigQuery.write().connect(registry.defaultStream(), Descriptors.of(COLUMNS))) {
      failure =
          connection
              .append(
                  ProtoRows.newBuilder().addAllSerializedRows(rows).build(),
                  AppendConnection.NO_OFFSET)
              .completeOnTimeout(silence, APPEND_TIMEOUT_SECONDS, SECONDS)
              .join()
              .failure();
    }
    if (failure != null) {
      if (failure.kind() == Kind.DENIED) {
        bigQuery.permissions().checkAppend(registry);
      }
      throw failure;
    }
  }
}
