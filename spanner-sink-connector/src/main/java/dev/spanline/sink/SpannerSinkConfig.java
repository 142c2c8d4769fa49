package dev.spanline.sink;

import com.google.cloud.spanner.DatabaseId;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.config.Validation;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.sink.event.EventSettings;
import dev.spanline.sink.flow.Limits;
import dev.spanline.sink.store.ShadowSettings;
import dev.spanline.sink.store.WriteOptions;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The Spanner sink's settings. */
final class SpannerSinkConfig extends AbstractConfig {
  static final String SHADOW_INSTANCE_ID = "shadow.instance.id";
  static final String SHADOW_DATABASE_ID = "shadow.database.id";
  static final String SHADOW_PREFIX = "shadow.table.prefix";
  static final String SHADOW_CREATE = "shadow.tables.create";
  static final String TAG = "spanner.transaction.tag";
  static final String EXCLUDE = "spanner.exclude.from.change.streams";
  static final String BATCH_EVENTS = "batch.max.events";
  static final String BUFFER_BYTES = "buffer.max.bytes";
  static final String WAIT_TIMEOUT = "wait.timeout.ms";
  static final String WAIT_EVENTS = "wait.max.events";
  static final String SCHEMA_REFRESH = "schema.refresh.ms";

  private static final long LONGEST_MILLIS = Duration.ofDays(3650).toMillis();

  SpannerSinkConfig(Map<String, String> settings) {
    super(definition(), settings, false);
  }

  static ConfigDef definition() {
    ConfigDef definition = SpannerSettings.define(new ConfigDef());
    defineShadows(definition);
    EventSettings.define(definition);
    defineWrites(definition);
    return definition;
  }

  /** Every problem that shows without contacting Spanner. */
  static Validation validate(Map<String, String> settings) {
    Validation validation = new Validation(definition(), settings);
    SpannerSettings.validate(validation);
    EventSettings.validate(validation);
    DeadLetters.validate(validation);
    if (validation.isGiven(SHADOW_INSTANCE_ID) != validation.isGiven(SHADOW_DATABASE_ID)) {
      validation.reject(
          validation.isGiven(SHADOW_INSTANCE_ID) ? SHADOW_DATABASE_ID : SHADOW_INSTANCE_ID,
          ("Only %s is set. Set both to keep shadow tables in a separate database, or neither to"
                  + " keep them in the target.")
              .formatted(
                  validation.isGiven(SHADOW_INSTANCE_ID)
                      ? SHADOW_INSTANCE_ID
                      : SHADOW_DATABASE_ID));
    }
    if (settings.containsKey(SHADOW_PREFIX)
        && !validation.given(SHADOW_PREFIX).matches("[A-Za-z]\\w*")) {
      validation.reject(SHADOW_PREFIX, "Use a letter, and then letters, digits or underscores.");
    }
    if (!validation.given(TAG).matches("[ -~]{0,50}")) {
      validation.reject(TAG, "Use at most 50 printable ASCII characters.");
    }
    return validation;
  }

  SpannerSettings spanner() {
    return new SpannerSettings(this);
  }

  /** Naming the target itself as the shadow database is the same as naming none. */
  ShadowSettings shadows() {
    DatabaseId target = spanner().database();
    String database = TextRules.optional(this, SHADOW_DATABASE_ID);
    DatabaseId named =
        database.isEmpty()
            ? target
            : DatabaseId.of(spanner().gcp().projectId(), getString(SHADOW_INSTANCE_ID), database);
    return new ShadowSettings(
        named.equals(target) ? null : named, getString(SHADOW_PREFIX), getBoolean(SHADOW_CREATE));
  }

  WriteOptions writeOptions() {
    return new WriteOptions(
        spanner().priority(), TextRules.optional(this, TAG), getBoolean(EXCLUDE));
  }

  Limits limits() {
    return new Limits(
        getInt(BATCH_EVENTS),
        getInt(WAIT_EVENTS),
        getLong(BUFFER_BYTES),
        Duration.ofMillis(getLong(WAIT_TIMEOUT)));
  }

  Duration schemaRefresh() {
    return Duration.ofMillis(getLong(SCHEMA_REFRESH));
  }

  private static void defineShadows(ConfigDef definition) {
    definition
        .define(
            SHADOW_INSTANCE_ID,
            ConfigDef.Type.STRING,
            "",
            Importance.HIGH,
            "The instance of a separate database for shadow tables, in the same project.")
        .define(
            SHADOW_DATABASE_ID,
            ConfigDef.Type.STRING,
            "",
            Importance.HIGH,
            "A separate database for shadow tables. With none, they are in the target.")
        .define(
            SHADOW_PREFIX,
            ConfigDef.Type.STRING,
            "shadow_",
            Importance.MEDIUM,
            "What a shadow table's name starts with. A missing last underscore is added.")
        .define(
            SHADOW_CREATE,
            ConfigDef.Type.BOOLEAN,
            true,
            Importance.MEDIUM,
            "Whether the sink creates shadow tables, and adds its columns to existing ones.");
  }

  private static void defineWrites(ConfigDef definition) {
    definition
        .define(
            TAG,
            ConfigDef.Type.STRING,
            "txBy=spanline",
            Importance.LOW,
            "The tag of every transaction, shown in Spanner's statistics and change streams.")
        .define(
            EXCLUDE,
            ConfigDef.Type.BOOLEAN,
            false,
            Importance.MEDIUM,
            "Whether writes are left out of change streams that have allow_txn_exclusion.")
        .define(
            BATCH_EVENTS,
            ConfigDef.Type.INT,
            2000,
            Range.atLeast(1),
            Importance.LOW,
            "The most events in one transaction. Spanner's own limits may allow fewer.")
        .define(
            BUFFER_BYTES,
            ConfigDef.Type.LONG,
            64L << 20,
            Range.atLeast(1024),
            Importance.LOW,
            "About how much heap a task may fill with events. Half is for events that wait.")
        .define(
            WAIT_TIMEOUT,
            ConfigDef.Type.LONG,
            Duration.ofHours(1).toMillis(),
            Range.between(1, LONGEST_MILLIS),
            Importance.MEDIUM,
            "How long an event may wait for a parent row or a unique value, once the task has caught up, before it is a bad record.")
        .define(
            WAIT_EVENTS,
            ConfigDef.Type.INT,
            20_000,
            Range.atLeast(1),
            Importance.LOW,
            "The most waiting events that a task keeps in memory. Others are read again from Kafka.")
        .define(
            SCHEMA_REFRESH,
            ConfigDef.Type.LONG,
            Duration.ofMinutes(1).toMillis(),
            Range.between(0, LONGEST_MILLIS),
            Importance.LOW,
            "How often the target's schema is read. An event that does not fit it has it read at once.");
  }
}
