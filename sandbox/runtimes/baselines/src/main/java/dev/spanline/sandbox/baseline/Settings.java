package dev.spanline.sandbox.baseline;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteSettings;
import com.google.cloud.bigquery.storage.v1.TableName;
import dev.spanline.sandbox.workload.Shape;
import java.io.IOException;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;

/** A baseline's settings. Only the benchmarks write them, so they need no definitions. */
record Settings(Map<String, String> given) {
  String text(String key) {
    String value = given.get(key);
    if (value == null) {
      throw new ConfigException("This baseline needs the setting " + key + ".");
    }
    return value;
  }

  TableName bigQueryTable() {
    return TableName.of(text("gcp.project.id"), text("bigquery.dataset"), text("baseline.table"));
  }

  BigQueryWriteClient bigQueryClient() throws IOException {
    return BigQueryWriteClient.create(
        BigQueryWriteSettings.newBuilder()
            .setEndpoint(text("bigquery.emulator.grpc"))
            .setCredentialsProvider(NoCredentialsProvider.create())
            .setTransportChannelProvider(
                BigQueryWriteSettings.defaultGrpcTransportProviderBuilder()
                    .setChannelConfigurator(channel -> channel.usePlaintext())
                    .build())
            .build());
  }

  Shape shape() {
    return Shape.parse(text(Shape.SETTING));
  }
}
