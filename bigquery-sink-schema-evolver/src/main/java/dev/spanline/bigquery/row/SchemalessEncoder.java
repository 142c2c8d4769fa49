package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.Loss;
import dev.spanline.bigquery.row.Scalars.ColumnCodec;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.FieldCatalog;
import dev.spanline.bigquery.schema.Shape;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Encodes values that have no schema, taking each field's type from its value. Null, an empty array
 * and an object without any other value reveal no type, so they make no column.
 */
record SchemalessEncoder(
    Predicate<String> ignored,
    FieldCatalog catalog,
    Losses losses,
    ColumnCodec json,
    CaseTwins twins)
    implements ImageEncoder {
  private static final ColumnCodec NUMBER_AS_TEXT =
      new ColumnCodec(
          BigQueryType.STRING, (out, field, value) -> out.string(field, value.toString()));

  /** Stands for an object, which has no writer of its own. */
  private static final ColumnCodec OBJECT =
      new ColumnCodec(BigQueryType.STRUCT, (out, field, value) -> {});

  @Override
  public Shape write(RowBuffer out, @Nullable Object image, Predicate<String> absent) {
    return catalog.allOrNothing(() -> writeColumns(out, image, absent));
  }

  private Shape writeColumns(RowBuffer out, @Nullable Object image, Predicate<String> absent) {
    BitSet used = new BitSet();
    BitSet topLevel = new BitSet();
    if (image != null) {
      Map<?, ?> columns = image instanceof Map<?, ?> map ? map : Map.of(VALUE, image);
      Set<String> apart = twins.among(columns.keySet());
      for (Map.Entry<?, ?> column : columns.entrySet()) {
        String name = String.valueOf(column.getKey());
        if (!ignored.test(name) && !absent.test(name) && hasType(column.getValue(), 0)) {
          topLevel.set(writeField(out, FieldCatalog.ROOT, name, apart, column.getValue(), 0, used));
          losses.noteReplacements(out, name);
        }
      }
    }
    return new Shape(used, topLevel);
  }

  private int writeField(
      RowBuffer out,
      int parent,
      String name,
      Set<String> apart,
      Object value,
      int depth,
      BitSet used) {
    if (RowBuffer.hasLoneSurrogate(name)) {
      losses.note(Loss.LONE_SURROGATES, name);
    }
    ColumnCodec elements = value instanceof Collection<?> array ? commonKind(array, depth) : null;
    ColumnCodec kind = elements == null ? kind(value, depth) : elements;
    int number =
        apart.contains(name)
            ? catalog.number(parent, name, kind.type(), elements != null)
            : catalog.anyCaseNumber(parent, name, kind.type(), elements != null);
    used.set(number);
    for (Object element : elements == null ? List.of(value) : (Collection<?>) value) {
      if (element == null) {
        losses.note(Loss.NULL_ELEMENTS, name);
      } else if (kind.type() == BigQueryType.STRUCT) {
        writeObject(out, number, (Map<?, ?>) element, depth + 1, used);
      } else {
        kind.writer().write(out, number, element);
      }
    }
    return number;
  }

  private void writeObject(RowBuffer out, int number, Map<?, ?> object, int depth, BitSet used) {
    int start = out.startMessage(number);
    Set<String> apart = twins.among(object.keySet());
    for (Map.Entry<?, ?> field : object.entrySet()) {
      if (hasType(field.getValue(), depth)) {
        writeField(
            out, number, String.valueOf(field.getKey()), apart, field.getValue(), depth, used);
      }
    }
    out.endMessage(start);
  }

  /** Null if the array is not a flat one of a single type; it is then written whole, as JSON. */
  private @Nullable ColumnCodec commonKind(Collection<?> array, int depth) {
    ColumnCodec common = null;
    for (Object element : array) {
      if (element != null) {
        ColumnCodec kind = kind(element, depth);
        if (kind.equals(json) || (common != null && !common.equals(kind))) {
          return null;
        }
        common = kind;
      }
    }
    return common != null && array.stream().anyMatch(e -> hasType(e, depth)) ? common : null;
  }

  private ColumnCodec kind(Object value, int depth) {
    if (value instanceof String) {
      return Scalars.TEXT;
    } else if (value instanceof Boolean) {
      return Scalars.BOOLEAN;
    } else if (value instanceof Number number) {
      return numberKind(number);
    } else if (value instanceof byte[] || value instanceof ByteBuffer) {
      return Scalars.BINARY;
    } else if (value instanceof Date) {
      return Scalars.EPOCH_MILLIS;
    }
    return value instanceof Map && depth < MAX_RECORD_DEPTH ? OBJECT : json;
  }

  private static ColumnCodec numberKind(Number number) {
    if (number instanceof Double || number instanceof Float) {
      return Scalars.FLOAT;
    }
    boolean fixedWidth =
        number instanceof Long
            || number instanceof Integer
            || number instanceof Short
            || number instanceof Byte;
    return fixedWidth ? Scalars.INTEGER : NUMBER_AS_TEXT;
  }

  private static boolean hasType(@Nullable Object value, int depth) {
    JsonText.checkDepth(depth);
    if (value instanceof Map<?, ?> object) {
      return object.values().stream().anyMatch(field -> hasType(field, depth + 1));
    }
    if (value instanceof Collection<?> array) {
      return !array.isEmpty();
    }
    return value != null;
  }
}
