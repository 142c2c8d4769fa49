package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.BigQuerySinkConfig;
import dev.spanline.bigquery.config.Origin;
import dev.spanline.bigquery.config.SinkKeys;
import dev.spanline.bigquery.config.TableRules;
import dev.spanline.bigquery.row.MetadataField.Mode;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.ExistingColumns;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.schema.TableSpec;
import dev.spanline.common.TaskMetrics;
import dev.spanline.common.cdc.EnvelopeReader;
import dev.spanline.common.cdc.EnvelopeReader.Producer;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.common.change.SourceInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Builds the formats for one kind of record, one for each table that it goes to. */
final class RowFormats {

  private final Map<TableId, Destination> destinations = new HashMap<>();
  private final BigQuerySinkConfig config;
  private final TableRules rules;
  private final Scalars scalars;
  private final UnmatchedEntries entries;
  private final CaseTwins twins = new CaseTwins();

  RowFormats(BigQuerySinkConfig config, TaskMetrics metrics) {
    this.config = config;
    this.rules = new TableRules(config);
    this.scalars = new Scalars(new Losses(config.refusedLosses(), metrics), config.jsonAsString());
    this.entries = new UnmatchedEntries(config);
  }

  UnmatchedEntries entries() {
    return entries;
  }

  /** Returns whether there were others, whose formats must no longer be used. */
  boolean forgetAllBut(Set<Destination> kept) {
    return destinations.values().retainAll(kept);
  }

  TableRules rules() {
    return rules;
  }

  List<RowFormat> forTopic(RecordType type) {
    Destination table = destination(rules.topic(type.origin()));
    RowColumns columns =
        columns(
            table,
            type,
            MetadataField.KAFKA,
            parts -> parts.image(type.schema(), name -> name, c -> isRequired(type.schema(), c)));
    return List.of(new AppendFormat(table, columns, config.exactlyOnce()));
  }

  /** A key without fields is the table's key column if {@code kafka.key.column} names one. */
  List<RowFormat> forUpserts(RecordType type) {
    if (type.recordKey().isEmpty() && !config.keyColumn().isEmpty()) {
      return forUpserts(type, List.of(config.keyColumn()));
    }
    return forUpserts(type, type.recordKey());
  }

  private List<RowFormat> forUpserts(RecordType type, List<String> key) {
    Destination table = destination(rules.upserts(type.origin(), key));
    Predicate<String> ignored = ignored(type.origin(), key);
    Schema value = type.schema();
    Predicate<String> inValue =
        name ->
            value != null
                && value.type() == Schema.Type.STRUCT
                && value.fields().stream().anyMatch(field -> field.name().equalsIgnoreCase(name));
    RowColumns columns =
        columns(
            table,
            type,
            stateMetadata(MetadataField.KAFKA_TIMESTAMP),
            parts -> {
              RowPart image =
                  parts.image(
                      value,
                      parts.filling()::keySpelling,
                      name -> key.stream().anyMatch(name::equalsIgnoreCase));
              // In the sink's own table a delete needs only the key's text, and the key's fields
              // may have other types than the value's.
              boolean needsKey =
                  type.kind() != RecordType.Kind.TOMBSTONE || table.existing().adopted();
              return needsKey && !type.recordKey().isEmpty()
                  ? parts.keyFields(type.keySchema(), inValue).and(image)
                  : image;
            });
    int keyField = columns.add(MetadataColumns.KEY, BigQueryType.STRING, Mode.ALWAYS_SET);
    return List.of(
        new UpsertFormat(table, columns, key, UnavailableValues.of(config), ignored, keyField));
  }

  /** For records like the one that the reader has open. */
  List<RowFormat> forChanges(EnvelopeReader envelope, RecordType type, List<String> keyFields) {
    Origin origin = type.origin();
    Schema image = envelope.rowSchema();
    Producer producer = envelope.producer();
    UnaryOperator<String> names = envelope.columnNames();
    List<String> key = keyFields.stream().map(names).toList();
    List<RowFormat> formats = new ArrayList<>();
    if (rules.mode(origin).writesChangelog()) {
      Destination table =
          destination(
              producer == Producer.SPANLINE
                  ? rules.changelog(
                      origin, key, String.valueOf(Fields.get(envelope.source(), SourceInfo.NAME)))
                  : rules.changelog(origin, key));
      boolean old = config.getBoolean(SinkKeys.OLD_VALUES);
      List<MetadataField> metadata = new ArrayList<>(ChangelogColumns.of(producer));
      metadata.addAll(MetadataField.KAFKA);
      metadata.addAll(old ? List.of(MetadataField.BEFORE_ABSENT) : List.of());
      RowColumns columns =
          columns(
              table,
              type,
              metadata,
              parts -> {
                RowPart row = parts.image(image, names, column -> false);
                return old ? row.and(parts.oldValues(image, names)) : row;
              });
      formats.add(new AppendFormat(table, columns, config.exactlyOnce()));
    }
    if (rules.mode(origin).writesCurrentState()) {
      Predicate<String> ignored = ignored(origin, key);
      Destination table = destination(rules.currentState(origin, key));
      RowColumns columns =
          columns(
              table,
              type,
              stateMetadata(ChangelogColumns.commitTime(producer)),
              parts -> parts.image(image, names, key::contains));
      int keyField = columns.add(MetadataColumns.KEY, BigQueryType.STRING, Mode.ALWAYS_SET);
      formats.add(
          new CurrentStateFormat(table, columns, producer, key, keyFields, ignored, keyField));
    }
    return formats;
  }

  private List<MetadataField> stateMetadata(MetadataField time) {
    return config.getBoolean(SinkKeys.CURRENT_COMMIT_TIME)
        ? List.of(MetadataField.POSITION, time)
        : List.of(MetadataField.POSITION);
  }

  /** The columns to leave out of a table that needs these key columns. */
  private Predicate<String> ignored(Origin origin, List<String> key) {
    Predicate<String> ignored = entries.noting(origin, rules.ignoredColumns(origin)::contains);
    if (key.stream().anyMatch(ignored)) {
      throw new ConnectException(
          "The current state of %s needs its key columns %s. Take them out of %s."
              .formatted(origin.table(), key, SinkKeys.IGNORED_COLUMNS));
    }
    return ignored;
  }

  private RowColumns columns(
      Destination table,
      RecordType type,
      List<MetadataField> metadata,
      Function<RowParts, RowPart> data) {
    Predicate<String> ignored = ignored(type.origin(), List.of());
    List<String> key = table.spec().currentState() ? table.spec().keyColumns() : List.of();
    Function<ExistingColumns, RowPart> all =
        existing -> {
          Filling filling =
              new Filling(
                  existing,
                  "",
                  name -> key.stream().anyMatch(name::equalsIgnoreCase),
                  column -> rules.timeUnit(type.origin(), column),
                  scalars.losses(),
                  type.kind() == RecordType.Kind.DEBEZIUM);
          RowParts parts = new RowParts(filling, ignored, table.catalog(), scalars, twins);
          RowPart row = data.apply(parts);
          if (!config.keyColumn().isEmpty() && !ignored.test(config.keyColumn())) {
            row = row.and(parts.key(config.keyColumn(), type.keySchema()));
          }
          return config.headersColumn().isEmpty() || ignored.test(config.headersColumn())
              ? row
              : row.and(parts.headers(config.headersColumn()));
        };
    return new RowColumns(
        table,
        all,
        metadata.stream().filter(m -> !ignored.test(m.name())).toList(),
        scalars.losses());
  }

  private static boolean isRequired(@Nullable Schema value, String column) {
    Field field = value != null && value.type() == Schema.Type.STRUCT ? value.field(column) : null;
    return field != null && !field.schema().isOptional();
  }

  private Destination destination(TableSpec spec) {
    if (destinations.size() >= RecordEncoder.MAX_TABLES && !destinations.containsKey(spec.id())) {
      throw new TooManyTablesException();
    }
    Destination destination = destinations.computeIfAbsent(spec.id(), id -> new Destination(spec));
    TableSpec known = destination.spec();
    if (!known.source().equals(spec.source()) || known.currentState() != spec.currentState()) {
      throw new ConnectException(
          ("Both %s and %s map to the table %s. Change the table templates so that they differ,"
                  + " or set %s=true if they are of one kind and belong together.")
              .formatted(describe(known), describe(spec), spec.id(), SinkKeys.TABLES_SHARED));
    }
    destination.update(spec);
    return destination;
  }

  private static String describe(TableSpec spec) {
    String kind = spec.currentState() ? "current state" : "appended records";
    return spec.source().isEmpty() ? kind : spec.source();
  }
}
