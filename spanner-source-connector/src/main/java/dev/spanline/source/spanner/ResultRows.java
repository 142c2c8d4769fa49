package dev.spanline.source.spanner;

import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.ProtobufResultSet;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.Type;
import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * The rows of one read, with values in the API's own form. That form is exact for every type, known
 * to the client or not, and the offsets store keys in it.
 */
public final class ResultRows {
  private final ProtobufResultSet result;

  ResultRows(ResultSet result) {
    this.result = (ProtobufResultSet) result;
  }

  /** Passes on rows for as long as {@code wantsMore} says so, and returns whether it always did. */
  public boolean forEachWhile(Predicate<List<Value>> wantsMore) {
    try (result) {
      while (result.next()) {
        Value[] row = new Value[result.getColumnCount()];
        for (int i = 0; i < row.length; i++) {
          row[i] = result.getProtobufValue(i);
        }
        if (!wantsMore.test(Arrays.asList(row))) {
          return false;
        }
      }
      return true;
    }
  }

  /** The type of a column or of its elements. Known once there is a row. */
  public Type.Code typeOf(int column) {
    Type type = result.getColumnType(column);
    return (type.getCode() == Type.Code.ARRAY ? type.getArrayElementType() : type).getCode();
  }

  /** About the bytes that a row took on the wire. */
  public static long sizeOf(List<Value> row) {
    long size = 0;
    for (Value value : row) {
      size += 8 + value.getStringValue().length();
      if (value.hasListValue()) {
        size += sizeOf(value.getListValue().getValuesList());
      }
    }
    return size;
  }

  public static KeySet keys(List<ListValue> keys) {
    KeySet.Builder set = KeySet.newBuilder();
    keys.forEach(key -> set.addKey(key(key)));
    return set.build();
  }

  /** A key that the client sends as exactly these values. */
  public static Key key(ListValue parts) {
    Key.Builder key = Key.newBuilder();
    for (Value part : parts.getValuesList()) {
      switch (part.getKindCase()) {
        case STRING_VALUE -> key.append(part.getStringValue());
        case NUMBER_VALUE -> key.append(part.getNumberValue());
        case BOOL_VALUE -> key.append(part.getBoolValue());
        default -> key.appendObject(null);
      }
    }
    return key.build();
  }
}
