package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.Loss;
import dev.spanline.bigquery.row.Scalars.ColumnCodec;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.FieldCatalog;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.common.cdc.FieldReader;
import dev.spanline.common.cdc.LogicalType;
import dev.spanline.common.sink.BadRecordException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Encodes values that have a schema. Every decision is made once, when the encoder is built. */
final class SchemaEncoder implements ImageEncoder {
  private interface ValueWriter {
    void write(RowBuffer out, @Nullable Object value);
  }

  /** One field of a struct, map entry or wrapped value. */
  private record Member(String name, Schema schema, Function<Object, @Nullable Object> getter) {}

  private record MemberWriter(
      String name, Function<Object, @Nullable Object> getter, ValueWriter writer) {}

  private final FieldCatalog catalog;
  private final Scalars scalars;
  private final BitSet used = new BitSet();
  private final BitSet alwaysSet = new BitSet();
  private final Shape shape = new Shape(used, alwaysSet);
  private final List<MemberWriter> columns = new ArrayList<>();

  /**
   * @param columnName gives the column of each top-level field
   * @param neverNull the top-level columns that every row has a value for
   */
  SchemaEncoder(
      Schema schema,
      UnaryOperator<String> columnName,
      Predicate<String> ignored,
      Predicate<String> neverNull,
      FieldCatalog catalog,
      Scalars scalars) {
    this.catalog = catalog;
    this.scalars = scalars;
    boolean hasColumns = schema.type() == Schema.Type.STRUCT;
    for (Member member : hasColumns ? fieldsOf(schema, columnName) : List.of(wrapped(schema))) {
      if (ignored.test(member.name())) {
        continue;
      }
      if (LogicalType.isWrappedUnsigned(member.schema())) {
        addUnsigned(member, neverNull.test(member.name()));
      } else {
        columns.add(
            writerOf(member, FieldCatalog.ROOT, "", neverNull.test(member.name()), List.of()));
      }
    }
  }

  @Override
  public Shape write(RowBuffer out, @Nullable Object image, Predicate<String> absent) {
    if (image == null) {
      return shape;
    }
    for (MemberWriter column : columns) {
      try {
        if (!absent.test(column.name())) {
          column.writer().write(out, column.getter().apply(image));
          scalars.losses().noteReplacements(out, column.name());
        }
      } catch (ArithmeticException | ClassCastException | DateTimeException e) {
        // The exception stays out of the message, since it may quote the value.
        throw new BadRecordException(
            "Column " + column.name() + " holds a value that is malformed or out of range.",
            "Repair the value at the source, or list the column in ignored.columns.");
      }
    }
    return shape;
  }

  /** A table that has an INT64 column for it goes on getting that too, since queries read it. */
  private void addUnsigned(Member member, boolean neverNull) {
    int exact = catalog.number(FieldCatalog.ROOT, member.name(), BigQueryType.NUMERIC, false);
    int signed = catalog.formerNumber(member.name(), BigQueryType.INT64);
    for (int number : List.of(exact, signed)) {
      used.set(number);
      alwaysSet.set(number, neverNull);
      ColumnCodec codec = number == exact ? Scalars.UNSIGNED : Scalars.INTEGER;
      columns.add(new MemberWriter(member.name(), member.getter(), single(codec.writer(), number)));
    }
  }

  /**
   * @param enclosing the schemas of the RECORDs around the member
   */
  private MemberWriter writerOf(
      Member member, int parent, String prefix, boolean neverNull, List<Schema> enclosing) {
    String path = prefix + member.name();
    Schema schema = member.schema();
    boolean fits = enclosing.size() < MAX_RECORD_DEPTH;
    boolean array = schema.type() == Schema.Type.ARRAY;
    boolean map = schema.type() == Schema.Type.MAP && fits;
    Schema element = array ? schema.valueSchema() : schema;
    ColumnCodec scalar = scalars.of(element, path);
    List<Member> members = scalar == null && fits ? membersOf(element, map, enclosing) : List.of();
    if (scalar == null && members.isEmpty()) {
      scalar = scalars.asJson();
    }
    BigQueryType type = scalar == null ? BigQueryType.STRUCT : scalar.type();
    int number = catalog.number(parent, member.name(), type, array || map);
    used.set(number);
    alwaysSet.set(number, neverNull);
    Scalars.Writer one =
        scalar == null ? record(members, number, path, with(enclosing, element)) : scalar.writer();
    ValueWriter writer = array || map ? repeated(one, number, path) : single(one, number);
    boolean nameIsLost = RowBuffer.hasLoneSurrogate(member.name());
    return new MemberWriter(
        member.name(), member.getter(), nameIsLost ? notingName(writer, path) : writer);
  }

  private ValueWriter notingName(ValueWriter writer, String path) {
    return (out, value) -> {
      scalars.losses().note(Loss.LONE_SURROGATES, path);
      writer.write(out, value);
    };
  }

  /** Empty if no RECORD can mirror the schema: it has no fields, or contains itself. */
  private static List<Member> membersOf(Schema schema, boolean entries, List<Schema> enclosing) {
    if (entries) {
      return List.of(
          new Member("key", schema.keySchema(), entry -> ((Map.Entry<?, ?>) entry).getKey()),
          new Member(VALUE, schema.valueSchema(), entry -> ((Map.Entry<?, ?>) entry).getValue()));
    }
    if (schema.type() != Schema.Type.STRUCT) {
      // BigQuery has no array of arrays, so the inner one goes into a RECORD.
      return List.of(wrapped(schema));
    }
    @SuppressWarnings("ReferenceEquality") // Equality of recursive schemas never ends.
    boolean recursive = enclosing.stream().anyMatch(outer -> outer == schema);
    return recursive ? List.of() : fieldsOf(schema, name -> name);
  }

  private static List<Member> fieldsOf(Schema struct, UnaryOperator<String> name) {
    List<Member> members = new ArrayList<>();
    for (Field field : struct.fields()) {
      Field reader = FieldReader.keepingNull(field);
      members.add(
          new Member(
              name.apply(field.name()), field.schema(), value -> ((Struct) value).get(reader)));
    }
    return members;
  }

  private static Member wrapped(Schema schema) {
    return new Member(VALUE, schema, value -> value);
  }

  private Scalars.Writer record(
      List<Member> members, int number, String path, List<Schema> enclosing) {
    List<MemberWriter> children = new ArrayList<>();
    for (Member member : members) {
      children.add(writerOf(member, number, path + ".", !member.schema().isOptional(), enclosing));
    }
    return (out, field, value) -> {
      int start = out.startMessage(field);
      for (MemberWriter child : children) {
        child.writer().write(out, child.getter().apply(value));
      }
      out.endMessage(start);
    };
  }

  private static ValueWriter single(Scalars.Writer writer, int number) {
    return (out, value) -> {
      if (value != null) {
        writer.write(out, number, value);
      }
    };
  }

  private ValueWriter repeated(Scalars.Writer writer, int number, String path) {
    return (out, value) -> {
      if (value == null) {
        scalars.losses().note(Loss.NULL_ARRAYS, path);
        return;
      }
      for (Object element :
          value instanceof Map<?, ?> map ? map.entrySet() : (Collection<?>) value) {
        if (element == null) {
          scalars.losses().note(Loss.NULL_ELEMENTS, path);
        } else {
          writer.write(out, number, element);
        }
      }
    };
  }

  private static List<Schema> with(List<Schema> enclosing, Schema inner) {
    List<Schema> all = new ArrayList<>(enclosing);
    all.add(inner);
    return all;
  }
}
