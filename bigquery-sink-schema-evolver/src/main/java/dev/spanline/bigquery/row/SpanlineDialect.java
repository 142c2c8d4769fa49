package dev.spanline.bigquery.row;

import static dev.spanline.bigquery.row.Metadata.always;
import static dev.spanline.bigquery.row.Metadata.nullable;
import static dev.spanline.bigquery.row.Scalars.BOOLEAN;
import static dev.spanline.bigquery.row.Scalars.INTEGER;
import static dev.spanline.bigquery.row.Scalars.TEXT;
import static dev.spanline.bigquery.schema.MetadataColumns.SPANNER_PREFIX;

import dev.spanline.bigquery.config.Origin;
import dev.spanline.bigquery.row.Scalars.Scalar;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.common.Rfc3339;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.change.TableSchemas;
import dev.spanline.common.sink.BadRecordException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** The records of Spanline's own source. Not thread-safe. */
final class SpanlineDialect implements Dialect {
  private static final String KEEP_PARAMETERS =
      "Use a converter that keeps them; Avro converters need connect.meta.data=true.";
  private static final Scalar TIMESTAMP =
      Scalars.integer(
          BigQueryType.TIMESTAMP, text -> PackedTimes.micros(Rfc3339.parse((String) text)));

  /** The template's tables have these columns REQUIRED, so a snapshot row gets empty values. */
  private final List<Metadata> columns =
      List.of(
          always(SPANNER_PREFIX + "mod_type", TEXT, SpanlineDialect::modType),
          fact("table_name", TEXT, SourceInfo.TABLE, ""),
          always(
              MetadataColumns.COMMIT_TIMESTAMP,
              TIMESTAMP,
              fromSource(SourceInfo.COMMIT_TIMESTAMP, "")),
          fact("server_transaction_id", TEXT, SourceInfo.SERVER_TRANSACTION_ID, ""),
          fact("record_sequence", TEXT, SourceInfo.SEQUENCE, "00000000"),
          fact(
              "is_last_record_in_transaction_in_partition",
              BOOLEAN,
              SourceInfo.IS_LAST_RECORD_IN_TRANSACTION_IN_PARTITION,
              false),
          fact(
              "number_of_records_in_transaction",
              INTEGER,
              SourceInfo.NUMBER_RECORDS_IN_TRANSACTION,
              0L),
          fact(
              "number_of_partitions_in_transaction",
              INTEGER,
              SourceInfo.NUMBER_OF_PARTITIONS_IN_TRANSACTION,
              0L),
          Metadata.POSITION,
          always(MetadataColumns.SNAPSHOT, BOOLEAN, c -> c.op().equals(Envelope.OP_READ)),
          Metadata.ABSENT_COLUMNS,
          nullable(
              MetadataColumns.COMPLETED_AT, TIMESTAMP, fromSource(SourceInfo.COMPLETED_AT, null)));

  private final FieldReader format = new FieldReader(SourceInfo.SPANLINE_FORMAT);
  private final FieldReader database = new FieldReader(SourceInfo.DB);
  private final FieldReader table = new FieldReader(SourceInfo.TABLE);
  private final FieldReader position = new FieldReader(SourceInfo.POSITION);
  private final FieldReader operation = new FieldReader(Envelope.OP);
  private final FieldReader before = new FieldReader(Envelope.BEFORE);
  private final FieldReader after = new FieldReader(Envelope.AFTER);
  private final FieldReader beforeMissing = new FieldReader(Envelope.BEFORE_MISSING);
  private final FieldReader unchanged = new FieldReader(Envelope.UNCHANGED);
  private @Nullable Schema lastAdjusted;

  @Override
  public Origin origin(SinkRecord record, Object source) {
    if (!(source instanceof Struct)) {
      throw new BadRecordException(
          "It is a change record without its schema, so its decimals, dates and bytes cannot be"
              + " told from text and numbers.",
          "Use Avro, or JsonConverter with schemas.enable=true, in both connectors.");
    }
    Object version = format.get(source);
    if (Objects.equals(version, SourceInfo.ADJUSTED_NAMES_FORMAT)) {
      checkAdjustedNames(rowSchema(record));
    } else if (!Objects.equals(version, SourceInfo.CURRENT_FORMAT)) {
      throw new BadRecordException(
          "It is a change record in a format that this release does not know.",
          "Upgrade the BigQuery sink.");
    }
    return new Origin(record.topic(), database.text(source), table.text(source));
  }

  @SuppressWarnings("ReferenceEquality") // Comparing equal schemas costs more than the check.
  private void checkAdjustedNames(Schema row) {
    if (row == lastAdjusted) {
      return;
    }
    if (row.fields().stream().allMatch(field -> columnName(field).equals(field.name()))) {
      throw new BadRecordException(
          "It is a change record with adjusted field names, whose schema has lost the parameters"
              + " that hold its columns' own names.",
          KEEP_PARAMETERS);
    }
    lastAdjusted = row;
  }

  private static Schema rowSchema(SinkRecord record) {
    return ((Struct) record.value()).schema().field(Envelope.AFTER).schema();
  }

  @Override
  public String columnName(Field field) {
    return TableSchemas.columnName(field);
  }

  @Override
  public List<String> keyFields(SinkRecord record) {
    Schema row = rowSchema(record);
    if (!row.fields().isEmpty()
        && row.fields().stream().noneMatch(f -> ColumnType.declaredBy(f.schema()).isPresent())) {
      throw new BadRecordException(
          "It is a change record whose schema has lost the parameters that mark its key columns.",
          KEEP_PARAMETERS);
    }
    return TableSchemas.keyColumns(row);
  }

  @Override
  public Change read(SinkRecord record, Object source) {
    Object value = record.value();
    String op = operation.text(value);
    boolean delete = op.equals(Envelope.OP_DELETE);
    Object image = (delete ? before : after).get(value);
    if (image == null) {
      throw new BadRecordException(
          "It is a change record without a row.", "Check the transforms that it went through.");
    }
    Collection<?> absent =
        (delete ? beforeMissing : unchanged).get(value) instanceof Collection<?> names
            ? columnNames(names, rowSchema(record))
            : List.of();
    return new Change(record, op, image, absent, source, position.text(source), image);
  }

  private List<String> columnNames(Collection<?> absentFields, Schema row) {
    if (absentFields.isEmpty()) {
      return List.of();
    }
    List<String> names = new ArrayList<>(absentFields.size());
    for (Object name : absentFields) {
      Field field = row.field(String.valueOf(name));
      if (field == null) {
        throw new BadRecordException(
            "It lists '%s' among the columns that it does not carry, but has no such field, so a NULL in it may stand for a missing value."
                .formatted(name),
            "Rename no fields in a converter (scrub.invalid.names) or a transform. For names that"
                + " Avro forbids, set field.name.adjustment.mode=avro on the source.");
      }
      names.add(columnName(field));
    }
    return names;
  }

  @Override
  public boolean allowsEmptyKey() {
    return true;
  }

  @Override
  public List<Metadata> changelogColumns() {
    return columns;
  }

  @Override
  public boolean replacesRow(Change change, List<String> absent) {
    if (absent.isEmpty() || Objects.equals(change.fromSource(SourceInfo.ROW_GONE), true)) {
      return absent.isEmpty();
    }
    throw new BadRecordException(
        "It does not carry the unchanged columns "
            + absent
            + ", which an upsert would set to NULL.",
        "Set row.mode=complete on the source, or give the change stream the capture type NEW_ROW.");
  }

  private static Metadata fact(String column, Scalar scalar, String field, Object inSnapshot) {
    return always(SPANNER_PREFIX + column, scalar, fromSource(field, inSnapshot));
  }

  private static Function<Change, @Nullable Object> fromSource(
      String field, @Nullable Object otherwise) {
    FieldReader reader = new FieldReader(field);
    return change -> {
      Object value = reader.get(change.source());
      return value == null ? otherwise : value;
    };
  }

  private static String modType(Change change) {
    return switch (change.op()) {
      case Envelope.OP_CREATE, Envelope.OP_READ -> "INSERT";
      case Envelope.OP_UPDATE -> "UPDATE";
      case Envelope.OP_DELETE -> "DELETE";
      default ->
          throw new BadRecordException(
              "Its op is none of c, u, d and r.", "Check the transforms that it went through.");
    };
  }
}
