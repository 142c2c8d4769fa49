package dev.spanline.common.spanner;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import com.google.cloud.NoCredentials;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Options.RpcPriority;
import com.google.cloud.spanner.SpannerOptions;
import dev.spanline.common.config.GcpSettings;
import dev.spanline.common.config.Keys;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.config.Validation;
import io.grpc.ManagedChannelBuilder;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef.CaseInsensitiveValidString;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys that say which Spanner database to use and how to reach it, {@code gcp.*} included. */
public final class SpannerSettings {
  public static final Keys KEYS = new Keys(GcpSettings.KEYS);

  public static final String INSTANCE_ID =
      KEYS.add("spanner.instance.id", STRING, NO_DEFAULT_VALUE, TextRules.REQUIRED, HIGH)
          .doc("The Spanner instance.");
  public static final String DATABASE_ID =
      KEYS.add("spanner.database.id", STRING, NO_DEFAULT_VALUE, TextRules.REQUIRED, HIGH)
          .doc("The Spanner database.");
  public static final String DATABASE_ROLE =
      KEYS.add("spanner.database.role", STRING, "", LOW)
          .doc("The database role to use, under fine-grained access control.");
  private static final String PRIORITY =
      KEYS.add(
              "spanner.priority",
              STRING,
              "HIGH",
              CaseInsensitiveValidString.in("LOW", "MEDIUM", "HIGH"),
              LOW)
          .doc("The priority of every request to Spanner.");
  public static final String ENDPOINT =
      KEYS.add("spanner.endpoint", STRING, "", LOW)
          .doc("A regional or private endpoint, such as spanner.europe-west3.rep.googleapis.com.");
  private static final String EMULATOR_HOST =
      KEYS.add("spanner.emulator.host", STRING, "", TextRules.HOST_AND_PORT, LOW)
          .doc("The host:port of an emulator, reached in plaintext with no credentials.");

  private static final Logger LOG = LoggerFactory.getLogger(SpannerSettings.class);

  private final AbstractConfig config;
  private final GcpSettings gcp;
  private final boolean failsOnCertificate;

  /** {@code config} must have been parsed with a definition that includes {@link #KEYS}. */
  public SpannerSettings(AbstractConfig config) {
    this(config, false);
  }

  private SpannerSettings(AbstractConfig config, boolean failsOnCertificate) {
    this.config = config;
    this.failsOnCertificate = failsOnCertificate;
    this.gcp = new GcpSettings(config);
  }

  public static void validate(Validation validation) {
    GcpSettings.validate(validation);
    if (validation.isGiven(ENDPOINT) && validation.isGiven(EMULATOR_HOST)) {
      validation.reject(ENDPOINT, "Set this or " + EMULATOR_HOST + ", not both.");
    }
  }

  /** For checks and commands, where someone waits: an untrusted certificate is not retried. */
  public SpannerSettings failingOnUntrustedCertificate() {
    return new SpannerSettings(config, true);
  }

  public GcpSettings gcp() {
    return gcp;
  }

  public DatabaseId database() {
    return DatabaseId.of(
        gcp.projectId(), config.getString(INSTANCE_ID), config.getString(DATABASE_ID));
  }

  public RpcPriority priority() {
    return RpcPriority.valueOf(config.getString(PRIORITY).toUpperCase(Locale.ROOT));
  }

  /** Empty if none is set. */
  public String databaseRole() {
    return TextRules.optional(config, DATABASE_ROLE);
  }

  /** Empty for the real service. */
  public String emulatorHost() {
    return TextRules.optional(config, EMULATOR_HOST);
  }

  /** The real service's host:port. */
  public String endpoint() {
    String host = TextRules.optional(config, ENDPOINT).replaceAll("^https://|/$", "");
    if (host.isEmpty()) {
      return "spanner.googleapis.com:443";
    }
    return host.matches(".*:\\d+") ? host : host + ":443";
  }

  /** The host:port that is contacted, be it an emulator or the service. */
  public String address() {
    return emulatorHost().isEmpty() ? endpoint() : emulatorHost();
  }

  /** The key to look at when Spanner cannot be reached. */
  public String addressKey() {
    if (!emulatorHost().isEmpty()) {
      return EMULATOR_HOST;
    }
    return TextRules.optional(config, ENDPOINT).isEmpty() ? DATABASE_ID : ENDPOINT;
  }

  /** For messages. */
  public String databaseAndAddress() {
    return database().getName() + " at " + address();
  }

  /** Client options with the address, credentials and role filled in. */
  public SpannerOptions.Builder clientOptions() {
    return clientOptions(channel -> {});
  }

  /** The same, with more settings for each of the client's gRPC channels. */
  public SpannerOptions.Builder clientOptions(Consumer<ManagedChannelBuilder<?>> configure) {
    boolean emulator = !emulatorHost().isEmpty();
    CertificateWatch certificates = new CertificateWatch(address(), failsOnCertificate, LOG::warn);
    SpannerOptions.Builder options =
        SpannerOptions.newBuilder()
            .setProjectId(gcp.projectId())
            // The client's own export to Cloud Monitoring needs a permission that users may lack.
            .setBuiltInMetricsEnabled(false)
            // The settings alone decide; the client would otherwise obey SPANNER_EMULATOR_HOST.
            .setEmulatorHost(null)
            .setHost((emulator ? "http://" : "https://") + address())
            .setCredentials(emulator ? NoCredentials.getInstance() : gcp.credentials())
            .setChannelConfigurator(
                channel -> {
                  configure.accept(channel.intercept(certificates));
                  return emulator ? channel.usePlaintext() : channel;
                });
    return databaseRole().isEmpty() ? options : options.setDatabaseRole(databaseRole());
  }
}
