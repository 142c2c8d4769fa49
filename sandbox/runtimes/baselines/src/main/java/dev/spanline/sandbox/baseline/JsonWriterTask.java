package dev.spanline.sandbox.baseline;

import com.google.api.core.ApiFuture;
import com.google.cloud.bigquery.storage.v1.AppendRowsResponse;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.JsonStreamWriter;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import dev.spanline.common.Version;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.json.JSONArray;

/**
 * The plain way to write one existing changelog table, with the columns that Spanline gives it: one
 * append to the default stream per batch, and no wait until offsets are committed.
 */
@SuppressWarnings("NullAway.Init") // Connect calls start first.
public final class JsonWriterTask extends SinkTask {
  private final List<ApiFuture<AppendRowsResponse>> appends = new ArrayList<>();
  private BigQueryWriteClient client;
  private JsonStreamWriter writer;

  @Override
  public void start(Map<String, String> settings) {
    Settings given = new Settings(settings);
    try {
      client = given.bigQueryClient();
      writer = JsonStreamWriter.newBuilder(given.bigQueryTable().toString(), client).build();
    } catch (IOException | DescriptorValidationException | InterruptedException e) {
      throw new ConnectException(e);
    }
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    if (records.isEmpty()) {
      return;
    }
    JSONArray rows = new JSONArray(records.size());
    records.forEach(record -> rows.put(ChangelogRows.of(record)));
    try {
      appends.add(writer.append(rows));
    } catch (IOException | DescriptorValidationException e) {
      throw new ConnectException(e);
    }
  }

  @Override
  public void flush(Map<TopicPartition, OffsetAndMetadata> offsets) {
    try {
      for (ApiFuture<AppendRowsResponse> append : appends) {
        append.get();
      }
    } catch (ExecutionException | InterruptedException e) {
      throw new ConnectException(e);
    } finally {
      appends.clear();
    }
  }

  @Override
  public void stop() {
    if (writer != null) {
      writer.close();
      client.close();
    }
  }

  @Override
  public String version() {
    return Version.CURRENT;
  }
}
