package dev.spanline.bigquery.row;

import dev.spanline.common.cdc.FieldReader;
import dev.spanline.common.change.SchemaParameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** One field of a struct, map entry or wrapped value. */
record Member(String name, Schema schema, String doc, Function<Object, @Nullable Object> getter) {
  /** Where Confluent's converter puts the doc of an Avro field, in its record's schema. */
  private static final String AVRO_DOC = "io.confluent.connect.avro.field.doc.";

  private static final String DEBEZIUM_COMMENT = "__debezium.source.column.comment";

  /** The columns of a row. */
  static List<Member> inRow(Schema schema, UnaryOperator<String> columnName) {
    return schema.type() == Schema.Type.STRUCT
        ? fieldsOf(schema, columnName)
        : List.of(whole(ImageEncoder.VALUE, schema));
  }

  /** Empty if no RECORD can mirror the schema: it has no fields, or contains itself. */
  static List<Member> inRecord(Schema schema, boolean entries, List<Schema> enclosing) {
    if (entries) {
      return List.of(
          new Member("key", schema.keySchema(), "", entry -> ((Map.Entry<?, ?>) entry).getKey()),
          new Member(
              ImageEncoder.VALUE,
              schema.valueSchema(),
              "",
              entry -> ((Map.Entry<?, ?>) entry).getValue()));
    }
    @SuppressWarnings("ReferenceEquality") // Equality of recursive schemas never ends.
    boolean recursive = enclosing.stream().anyMatch(outer -> outer == schema);
    // BigQuery has no array of arrays, so the inner one goes into a RECORD too.
    return recursive && schema.type() == Schema.Type.STRUCT
        ? List.of()
        : inRow(schema, name -> name);
  }

  static Member whole(String name, Schema schema) {
    return new Member(name, schema, "", value -> value);
  }

  private static List<Member> fieldsOf(Schema struct, UnaryOperator<String> name) {
    List<Member> members = new ArrayList<>();
    for (Field field : struct.fields()) {
      Field reader = FieldReader.keepingNull(field);
      String doc =
          Stream.of(
                  SchemaParameters.get(struct, AVRO_DOC + field.name()),
                  field.schema().doc(),
                  SchemaParameters.get(field.schema(), DEBEZIUM_COMMENT))
              .filter(Objects::nonNull)
              .findFirst()
              .orElse("");
      members.add(
          new Member(
              name.apply(field.name()),
              field.schema(),
              doc,
              value -> ((Struct) value).get(reader)));
    }
    return members;
  }
}
