package dev.spanline.sandbox.stack;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.spanline.sandbox.process.JsonHttp;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.registry.RegistryStandIn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** A schema registry, the converter that goes with it, and Avro in Confluent's wire format. */
public final class AvroRegistry {
  public static final String CONFLUENT_CONVERTER = "io.confluent.connect.avro.AvroConverter";

  static final String APICURIO_CONVERTER = "io.apicurio.registry.utils.converter.AvroConverter";

  private static final byte MAGIC = 0;
  private static final int HEADER_BYTES = 5;

  private final String url;
  private final Map<String, String> converter;
  private final LoadingCache<Integer, GenericDatumReader<GenericRecord>> readers =
      CacheBuilder.newBuilder()
          .maximumSize(1_000)
          .build(CacheLoader.from(id -> new GenericDatumReader<>(schema(id))));

  /**
   * {@code converter} holds the settings that follow {@code value.converter}, its class under "".
   */
  public AvroRegistry(String url, Map<String, String> converter) {
    this.url = url;
    this.converter = converter;
  }

  static AvroRegistry onStandIn(RegistryStandIn standIn) {
    if (usesConfluent()) {
      return new AvroRegistry(
          standIn.url(), Map.of("", CONFLUENT_CONVERTER, ".schema.registry.url", standIn.url()));
    }
    return new AvroRegistry(
        standIn.url(),
        Map.of(
            "", APICURIO_CONVERTER,
            ".apicurio.registry.url", standIn.url() + RegistryStandIn.APICURIO_PATH,
            ".apicurio.registry.auto-register", "true",
            ".apicurio.registry.as-confluent", "true",
            ".apicurio.registry.headers.enabled", "false",
            // Once it has fetched a schema again, it compares the two copies for every record.
            ".apicurio.registry.check-period-ms", "86400000",
            ".apicurio.registry.use-id", "contentId"));
  }

  /**
   * Whether Maven's profile {@code confluent} has supplied that converter in place of Apicurio's.
   */
  public static boolean usesConfluent() {
    return Boolean.getBoolean("spanline.confluent");
  }

  public String url() {
    return url;
  }

  /** The connector settings that make both keys and values Avro. */
  public Map<String, String> converterSettings() {
    Map<String, String> settings = new HashMap<>(converterSettings("key.converter"));
    settings.putAll(converterSettings("value.converter"));
    return settings;
  }

  /** The settings for one of {@code key.converter} and {@code value.converter}. */
  public Map<String, String> converterSettings(String side) {
    Map<String, String> settings = new HashMap<>();
    converter.forEach((suffix, value) -> settings.put(side + suffix, value));
    return settings;
  }

  /** Sets compatibility NONE for a topic, which a column that changes its type needs. */
  public void allowAnySchemaChange(String topic) {
    for (String subject : List.of(topic + "-key", topic + "-value")) {
      JsonHttp.call("PUT", url + "/config/" + subject, Map.of("compatibility", "NONE"))
          .bodyOrThrow();
    }
  }

  public GenericRecord decode(byte[] message) {
    if (message.length < HEADER_BYTES || message[0] != MAGIC) {
      throw new SandboxException("The message is not in Confluent's wire format.");
    }
    try {
      return readers
          .getUnchecked(ByteBuffer.wrap(message).getInt(1))
          .read(
              null,
              DecoderFactory.get()
                  .binaryDecoder(message, HEADER_BYTES, message.length - HEADER_BYTES, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Registers the record's schema under the subject, usually {@code <topic>-value}. */
  public byte[] encode(String subject, GenericRecord record) {
    Map<String, String> schema = Map.of("schema", record.getSchema().toString());
    int id =
        JsonHttp.call("POST", url + "/subjects/" + subject + "/versions", schema)
            .bodyOrThrow()
            .path("id")
            .asInt();
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    message.writeBytes(ByteBuffer.allocate(HEADER_BYTES).put(MAGIC).putInt(id).array());
    try {
      new GenericDatumWriter<>(record.getSchema())
          .write(record, EncoderFactory.get().directBinaryEncoder(message, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return message.toByteArray();
  }

  private Schema schema(int id) {
    return new Schema.Parser()
        .parse(
            JsonHttp.call("GET", url + "/schemas/ids/" + id, null)
                .bodyOrThrow()
                .path("schema")
                .asText());
  }
}
