package dev.spanline.sandbox.baseline;

import com.google.api.gax.rpc.BidiStream;
import com.google.cloud.bigquery.storage.v1.AppendRowsRequest;
import com.google.cloud.bigquery.storage.v1.AppendRowsResponse;
import com.google.cloud.bigquery.storage.v1.BQTableSchemaToProtoDescriptor;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.GetWriteStreamRequest;
import com.google.cloud.bigquery.storage.v1.JsonToProtoMessage;
import com.google.cloud.bigquery.storage.v1.ProtoSchemaConverter;
import com.google.cloud.bigquery.storage.v1.TableSchema;
import com.google.cloud.bigquery.storage.v1.WriteStreamView;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import dev.spanline.common.Version;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/**
 * The least that a BigQuery sink can cost: it encodes its first record only, and sends those bytes
 * in place of each record, with nothing but gRPC in between.
 */
@SuppressWarnings("NullAway.Init") // Connect calls start first.
public final class PreparedRowsTask extends SinkTask {
  private BigQueryWriteClient client;
  private String stream;
  private BidiStream<AppendRowsRequest, AppendRowsResponse> connection;
  private Iterator<AppendRowsResponse> answers;
  private ByteString row = ByteString.EMPTY;
  private int unanswered;

  @Override
  public void start(Map<String, String> settings) {
    Settings given = new Settings(settings);
    try {
      client = given.bigQueryClient();
    } catch (IOException e) {
      throw new ConnectException(e);
    }
    stream = given.bigQueryTable() + "/streams/_default";
    connection = client.appendRowsCallable().call();
    answers = connection.iterator();
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    if (records.isEmpty()) {
      return;
    }
    AppendRowsRequest.Builder request =
        row.isEmpty() ? prepare(records.iterator().next()) : AppendRowsRequest.newBuilder();
    request
        .getProtoRowsBuilder()
        .getRowsBuilder()
        .addAllSerializedRows(Collections.nCopies(records.size(), row));
    connection.send(request.build());
    unanswered++;
  }

  @Override
  public void flush(Map<TopicPartition, OffsetAndMetadata> offsets) {
    for (; unanswered > 0; unanswered--) {
      AppendRowsResponse answer = answers.next();
      if (answer.hasError()) {
        throw new ConnectException(answer.getError().getMessage());
      }
    }
  }

  @Override
  public void stop() {
    if (connection != null) {
      connection.closeSend();
      client.close();
    }
  }

  @Override
  public String version() {
    return Version.CURRENT;
  }

  /** Encodes the row, and begins the connection's first request. */
  private AppendRowsRequest.Builder prepare(SinkRecord record) {
    GetWriteStreamRequest whole =
        GetWriteStreamRequest.newBuilder().setName(stream).setView(WriteStreamView.FULL).build();
    TableSchema schema = client.getWriteStream(whole).getTableSchema();
    Descriptor descriptor;
    try {
      descriptor = BQTableSchemaToProtoDescriptor.convertBQTableSchemaToProtoDescriptor(schema);
    } catch (DescriptorValidationException e) {
      throw new ConnectException(e);
    }
    row =
        JsonToProtoMessage.INSTANCE
            .convertToProtoMessage(descriptor, schema, ChangelogRows.of(record))
            .toByteString();
    AppendRowsRequest.Builder request = AppendRowsRequest.newBuilder().setWriteStream(stream);
    request.getProtoRowsBuilder().setWriterSchema(ProtoSchemaConverter.convert(descriptor));
    return request;
  }
}
