package dev.spanline.source.transport;

import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.ResultSetMetadata;
import dev.spanline.source.parse.WireValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Puts the messages of a streaming call together into rows. A value can span many messages. */
final class RowAssembler {
  private ResultSetMetadata metadata = ResultSetMetadata.getDefaultInstance();
  private List<WireValue> row = new ArrayList<>();
  private @Nullable Chunks unfinished;

  ResultSetMetadata metadata() {
    return metadata;
  }

  /** Returns the rows that this message completes. */
  List<List<WireValue>> add(RawMessage message) {
    try {
      List<WireValue> values = new ArrayList<>();
      PartialResultSet rest = message.split(values);
      if (rest.hasMetadata() && !metadata.hasRowType()) {
        metadata = rest.getMetadata();
      }
      return add(values, rest.getChunkedValue());
    } catch (IOException e) {
      throw new DataException(
          "Spanner sent a message that is not valid protobuf. Nothing was skipped; restart the task.",
          e);
    }
  }

  private List<List<WireValue>> add(List<WireValue> values, boolean chunked) throws IOException {
    int width = metadata.getRowType().getFieldsCount();
    List<List<WireValue>> rows = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      WireValue value = values.get(i);
      boolean continues = i == values.size() - 1 && chunked;
      if (unfinished != null || continues) {
        Chunks chunks =
            unfinished == null ? new Chunks(value.parse()) : unfinished.append(value.parse());
        unfinished = continues ? chunks : null;
        if (continues) {
          break;
        }
        value = WireValue.of(chunks.build());
      }
      row.add(value);
      if (row.size() == width) {
        rows.add(row);
        row = new ArrayList<>(width);
      }
    }
    return rows;
  }

  /** A value that is still growing, merged in time linear in its size. */
  private static final class Chunks {
    private final Value first;
    private final StringBuilder text = new StringBuilder();
    private final List<Value> elements = new ArrayList<>();
    private @Nullable Chunks last;

    Chunks(Value first) {
      this.first = first;
      append(first);
    }

    /** Strings are joined; so are lists, and their elements at the seam if those can be cut. */
    Chunks append(Value next) {
      text.append(next.getStringValue());
      List<Value> added = next.getListValue().getValuesList();
      for (int i = 0; i < added.size(); i++) {
        Value element = added.get(i);
        if (i == 0 && last != null && last.continuesWith(element)) {
          last.append(element);
        } else {
          closeLast();
          last = new Chunks(element);
        }
      }
      return this;
    }

    Value build() {
      if (first.hasStringValue()) {
        return Value.newBuilder().setStringValue(text.toString()).build();
      }
      if (!first.hasListValue()) {
        return first;
      }
      closeLast();
      return Value.newBuilder().setListValue(ListValue.newBuilder().addAllValues(elements)).build();
    }

    private boolean continuesWith(Value next) {
      return first.getKindCase() == next.getKindCase()
          && (first.hasStringValue() || first.hasListValue());
    }

    private void closeLast() {
      if (last != null) {
        elements.add(last.build());
        last = null;
      }
    }
  }
}
