package dev.spanline.sink;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import com.google.cloud.spanner.DatabaseId;
import dev.spanline.common.config.Keys;
import dev.spanline.common.config.TextRules;
import dev.spanline.common.config.Validation;
import dev.spanline.common.sink.DeadLetters;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.common.watermark.WatermarkChecks;
import dev.spanline.common.watermark.WatermarkSettings;
import dev.spanline.sink.event.EventSettings;
import dev.spanline.sink.flow.Limits;
import dev.spanline.sink.flow.TransactionParts;
import dev.spanline.sink.store.ShadowSettings;
import dev.spanline.sink.store.SpannerTarget;
import dev.spanline.sink.store.WriteOptions;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The Spanner sink's settings. */
public final class SpannerSinkConfig extends AbstractConfig {
  private static final long LONGEST_MILLIS = Duration.ofDays(3650).toMillis();

  private static final String TRANSACTIONS = "transactions";
  private static final String ALLOW = "allow";

  static final String USUAL_PREFIX = "shadow_";

  static final Keys KEYS =
      new Keys(SpannerSettings.KEYS, EventSettings.KEYS, WatermarkSettings.KEYS);

  static final String APPLY_MODE =
      KEYS.add("apply.mode", STRING, "rows", ConfigDef.ValidString.in("rows", TRANSACTIONS), HIGH)
          .doc(
              "rows applies each row's newest event, on any number of tasks. transactions commits whole source transactions in commit order, on one task.");

  static final String PARTIAL_TRANSACTIONS =
      KEYS.add(
              TransactionParts.PARTIAL_KEY,
              STRING,
              "fail",
              ConfigDef.ValidString.in("fail", ALLOW),
              MEDIUM)
          .doc(
              "What a source transaction that cannot be committed whole does: fail stops the task, and allow applies it row by row, without its bad records.");

  static final String SHADOW_INSTANCE_ID =
      KEYS.add("shadow.instance.id", STRING, "", HIGH)
          .doc("The instance of a separate database for shadow tables, in the same project.");
  static final String SHADOW_DATABASE_ID =
      KEYS.add("shadow.database.id", STRING, "", HIGH)
          .doc("A separate database for shadow tables. With none, they are in the target.");
  static final String SHADOW_PREFIX =
      KEYS.add("shadow.table.prefix", STRING, USUAL_PREFIX, MEDIUM)
          .doc("What a shadow table's name starts with. A missing last underscore is added.");
  static final String SHADOW_CREATE =
      KEYS.add("shadow.tables.create", BOOLEAN, true, MEDIUM)
          .doc("Whether the sink creates shadow tables, and adds its columns to existing ones.");

  static final String SHADOW_CREATE_ALL =
      KEYS.add("shadow.tables.create.all", BOOLEAN, false, MEDIUM)
          .doc(
              "Whether the first missing shadow table has those of all the target's tables created, in one schema update. Only for a target that one kind of source feeds.");

  static final String TAG =
      KEYS.add("spanner.transaction.tag", STRING, "txBy=spanline", LOW)
          .doc("The tag of every transaction, shown in Spanner's statistics and change streams.");
  static final String EXCLUDE =
      KEYS.add("spanner.exclude.from.change.streams", BOOLEAN, false, MEDIUM)
          .doc("Whether writes are left out of change streams that have allow_txn_exclusion.");
  static final String BATCH_EVENTS =
      KEYS.add("batch.max.events", INT, 2000, Range.atLeast(1), LOW)
          .doc("The most events in one transaction. Spanner's own limits may allow fewer.");
  static final String BUFFER_BYTES =
      KEYS.add("buffer.max.bytes", LONG, 64L << 20, Range.atLeast(1024), LOW)
          .doc("About how much heap a task may fill with events. Half is for events that wait.");
  static final String WAIT_TIMEOUT =
      KEYS.add(
              "wait.timeout.ms",
              LONG,
              Duration.ofHours(1).toMillis(),
              Range.between(1, LONGEST_MILLIS),
              MEDIUM)
          .doc(
              "How long an event may wait for a parent row or a unique value, once the task has caught up, before it is a bad record.");
  static final String WAIT_EVENTS =
      KEYS.add("wait.max.events", INT, 20_000, Range.atLeast(1), LOW)
          .doc(
              "The most waiting events that a task keeps in memory. Others are read again from Kafka.");
  static final String SCHEMA_REFRESH =
      KEYS.add(
              "schema.refresh.ms",
              LONG,
              Duration.ofMinutes(1).toMillis(),
              Range.between(0, LONGEST_MILLIS),
              LOW)
          .doc(
              "How often the target's schema is read. An event that does not fit it has it read at once.");

  public SpannerSinkConfig(Map<String, String> settings) {
    super(KEYS.definition(), settings, false);
  }

  /** Every problem that shows without contacting Spanner. */
  static Validation validate(Map<String, String> settings) {
    Validation validation = new Validation(KEYS.definition(), settings);
    SpannerSettings.validate(validation);
    EventSettings.validate(validation);
    DeadLetters.validate(validation);
    WatermarkChecks.checkForms(validation, settings);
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
    if (appliesTransactions(settings)) {
      validateTransactions(validation, new WatermarkSettings(settings));
    }
    return validation;
  }

  static boolean appliesTransactions(Map<String, String> settings) {
    return TextRules.given(settings, APPLY_MODE).equals(TRANSACTIONS);
  }

  private static void validateTransactions(Validation validation, WatermarkSettings watermarks) {
    if (watermarks.sources().size() > 1) {
      validation.reject(
          WatermarkSettings.SOURCES,
          "Two sources have no common commit order. With apply.mode=transactions, give each a sink of its own.");
    }
    if (validation.given("errors.tolerance").equalsIgnoreCase("all")
        && !validation.given(PARTIAL_TRANSACTIONS).equals(ALLOW)) {
      validation.reject(
          PARTIAL_TRANSACTIONS,
          "With errors.tolerance=all, a transaction would be applied without its bad records. Set this to allow, or errors.tolerance to none.");
    }
  }

  boolean allowsPartialTransactions() {
    return getString(PARTIAL_TRANSACTIONS).equals(ALLOW);
  }

  /** Contacts nothing yet. {@code onCommit} runs after each transaction. */
  public SpannerTarget openTarget(Runnable onCommit) {
    return new SpannerTarget(spanner(), shadows(), writeOptions(), onCommit);
  }

  public SpannerSettings spanner() {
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
        named.equals(target) ? null : named,
        getString(SHADOW_PREFIX),
        getBoolean(SHADOW_CREATE),
        getBoolean(SHADOW_CREATE_ALL));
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
}
