package dev.spanline.bigquery.config;

import com.google.auth.Credentials;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.UnknownFields;
import dev.spanline.common.config.GcpSettings;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.watermark.WatermarkSettings;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.jspecify.annotations.Nullable;

/** The sink's settings, typed. {@link SinkKeys} defines them. */
public final class BigQuerySinkConfig extends AbstractConfig {
  private final WatermarkSettings watermarks;

  public BigQuerySinkConfig(Map<String, String> settings) {
    super(SinkKeys.KEYS.definition(), settings, false);
    this.watermarks = new WatermarkSettings(settings);
  }

  public GcpSettings gcp() {
    return new GcpSettings(this);
  }

  private boolean usesEmulator() {
    return !text(SinkKeys.EMULATOR_REST).isEmpty();
  }

  /** The root URL of the REST API. */
  public String restUrl() {
    return usesEmulator()
        ? "http://" + text(SinkKeys.EMULATOR_REST) + "/"
        : "https://" + endpoint(SinkKeys.ENDPOINT, "bigquery.googleapis.com") + "/";
  }

  /** The host and port of the Storage Write API; without a port, gRPC uses 443. */
  public String grpcTarget() {
    return usesEmulator()
        ? text(SinkKeys.EMULATOR_GRPC)
        : endpoint(SinkKeys.STORAGE_ENDPOINT, "bigquerystorage.googleapis.com");
  }

  /** Whether any table may get upserts. */
  public boolean writesCurrentState() {
    return modes().anyMatch(WriteMode::writesCurrentState)
        || !list(SinkKeys.UPSERT_TOPICS).isEmpty();
  }

  public UnknownFields unknownFields() {
    return UnknownFields.valueOf(text(SinkKeys.UNKNOWN_FIELDS).toUpperCase(Locale.ROOT));
  }

  /** Empty if there is none. */
  public String keyColumn() {
    return text(SinkKeys.KEY_COLUMN);
  }

  /** Empty if there is none. */
  public String headersColumn() {
    return text(SinkKeys.HEADERS_COLUMN);
  }

  public String jobProject() {
    return text(SinkKeys.JOB_PROJECT).isEmpty() ? gcp().projectId() : text(SinkKeys.JOB_PROJECT);
  }

  /** Null for an emulator. */
  public @Nullable Credentials credentials() {
    if (usesEmulator()) {
      return null;
    }
    return text(SinkKeys.JOB_PROJECT).isEmpty()
        ? gcp().credentials()
        : gcp().credentials().createWithQuotaProject(jobProject());
  }

  public boolean exactlyOnce() {
    return text(SinkKeys.DELIVERY).equals("exactly_once");
  }

  public boolean evolvesSchemas() {
    return getBoolean(SinkKeys.SCHEMA_EVOLUTION);
  }

  public boolean createsTables() {
    return getBoolean(SinkKeys.TABLES_CREATE);
  }

  /** Negative if the option is to be left alone. */
  public int maxStalenessMinutes() {
    return getInt(SinkKeys.MAX_STALENESS);
  }

  public boolean jsonAsString() {
    return text(SinkKeys.JSON_COLUMN_TYPE).equals("STRING");
  }

  public Set<Loss> refusedLosses() {
    Set<Loss> refused = EnumSet.noneOf(Loss.class);
    list(SinkKeys.REFUSED_LOSSES)
        .forEach(name -> refused.add(Loss.valueOf(name.toUpperCase(Locale.ROOT))));
    return refused;
  }

  public long bufferBytes() {
    return getLong(
        originals().containsKey(SinkKeys.BUFFER_BYTES)
            ? SinkKeys.BUFFER_BYTES
            : SinkKeys.OLD_BUFFER_BYTES);
  }

  public Duration appendTimeout() {
    return Duration.ofMillis(getLong(SinkKeys.APPEND_TIMEOUT));
  }

  public Duration retryTimeout() {
    return Duration.ofMillis(getLong(SinkKeys.RETRY_TIMEOUT));
  }

  public WatermarkSettings watermarks() {
    return watermarks;
  }

  public TableId watermarkTable() {
    String dataset = text(SinkKeys.WATERMARK_DATASET);
    return new TableId(
        gcp().projectId(),
        dataset.isEmpty() ? text(SinkKeys.DATASET) : dataset,
        "_spanline_watermarks");
  }

  String text(String key) {
    return TextRules.optional(this, key);
  }

  List<String> list(String key) {
    return TextRules.entries(this, key);
  }

  List<Assignment> assignments(String key, int flags) {
    return list(key).stream().map(entry -> Assignment.parse(entry, flags)).toList();
  }

  private Stream<WriteMode> modes() {
    return Stream.concat(
            Stream.of(text(SinkKeys.WRITE_MODE)),
            assignments(SinkKeys.MODE_OVERRIDES, 0).stream().map(Assignment::value))
        .map(WriteMode::of);
  }

  private String endpoint(String key, String usual) {
    return text(key).isEmpty() ? usual : text(key).replaceAll("^https://|/$", "");
  }
}
