package dev.spanline.common.change;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * The schemas of one table's change records. Build them once per table shape: converters find their
 * cached translation fastest by identity.
 *
 * @param key the key columns, in key order
 * @param row {@code before} and {@code after}: every column, in table order
 */
public record TableSchemas(Schema key, Schema row, Schema envelope) {
  /** The parameter that holds a key column's place in the key, from 1. */
  private static final String KEY_ORDINAL = "spanline.key";

  /** The parameter that holds a column's own name, where its field had to take another. */
  public static final String COLUMN_NAME = "spanline.name";

  /** A column; {@code keyOrdinal} is its place in the primary key, from 1, or 0 outside it. */
  public record CapturedColumn(String name, String field, ColumnType type, int keyOrdinal) {
    public CapturedColumn(String name, ColumnType type, int keyOrdinal) {
      this(name, name, type, keyOrdinal);
    }

    public boolean isKey() {
      return keyOrdinal > 0;
    }
  }

  public static TableSchemas of(String topic, List<CapturedColumn> columns) {
    String namespace = avroNamespace(topic);
    SchemaBuilder key = SchemaBuilder.struct().name(namespace + ".Key");
    columns.stream()
        .filter(CapturedColumn::isKey)
        .sorted(comparingInt(CapturedColumn::keyOrdinal))
        .forEach(column -> key.field(column.field(), schemaOf(column)));
    SchemaBuilder image = SchemaBuilder.struct().name(namespace + ".Value").optional();
    columns.forEach(column -> image.field(column.field(), schemaOf(column)));
    Schema row = image.build();
    return new TableSchemas(key.build(), row, Envelope.schema(namespace + ".Envelope", row));
  }

  /** The key fields of a row schema, in key order, so that sinks need not parse record keys. */
  public static List<String> keyColumns(Schema row) {
    return row.fields().stream()
        .filter(field -> keyOrdinal(field) > 0)
        .sorted(comparingInt(TableSchemas::keyOrdinal))
        .map(Field::name)
        .toList();
  }

  /** The name that the field's column has in Spanner. */
  public static String columnName(Field field) {
    return SchemaParameters.get(field.schema(), COLUMN_NAME, field.name());
  }

  private static int keyOrdinal(Field field) {
    return Integer.parseInt(SchemaParameters.get(field.schema(), KEY_ORDINAL, "0"));
  }

  private static Schema schemaOf(CapturedColumn column) {
    SchemaBuilder schema = column.type().schema();
    if (column.isKey()) {
      schema.parameter(KEY_ORDINAL, Integer.toString(column.keyOrdinal()));
    }
    if (!column.field().equals(column.name())) {
      schema.parameter(COLUMN_NAME, column.name());
    }
    return schema.build();
  }

  /** Avro writes a record whose namespace is illegal, and then cannot read it. */
  private static String avroNamespace(String topic) {
    return Arrays.stream(topic.split("\\.", -1))
        .map(part -> part.replaceAll("\\W", "_"))
        .map(part -> part.matches("[A-Za-z_].*") ? part : "_" + part)
        .collect(joining("."));
  }
}
