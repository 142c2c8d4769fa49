package dev.spanline.bigquery.schema;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** Rewrites the rows whose fields share a column, since a descriptor gives a column one number. */
public final class Renumbering {
  /** The new number of a field that is left out. */
  static final int NOT_SENT = 0;

  private final Map<Integer, Integer> numbers;
  private final BitSet changed = new BitSet();
  private final BitSet records = new BitSet();

  Renumbering(SchemaPlan plan) {
    numbers = plan.renumbered();
    numbers.keySet().forEach(changed::set);
    findRecords(plan.placed());
  }

  public ByteString apply(ByteString row, Shape shape) {
    try {
      return changed.intersects(shape.used()) ? rewrite(row) : row;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ByteString rewrite(ByteString message) throws IOException {
    UnknownFieldSet.Builder rewritten = UnknownFieldSet.newBuilder();
    for (var entry : UnknownFieldSet.parseFrom(message).asMap().entrySet()) {
      int number = numbers.getOrDefault(entry.getKey(), entry.getKey());
      if (records.get(number)) {
        for (ByteString nested : entry.getValue().getLengthDelimitedList()) {
          rewritten.mergeLengthDelimitedField(number, rewrite(nested));
        }
      } else if (number != NOT_SENT) {
        rewritten.mergeField(number, entry.getValue());
      }
    }
    return rewritten.build().toByteString();
  }

  private void findRecords(List<RowField> columns) {
    for (RowField column : columns) {
      records.set(column.number(), column.type() == BigQueryType.STRUCT);
      findRecords(column.children());
    }
  }
}
