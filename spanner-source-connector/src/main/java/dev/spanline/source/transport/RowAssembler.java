package dev.spanline.source.transport;

import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.ResultSetMetadata;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts the messages of a streaming call together into rows. A value can span many messages. */
public final class RowAssembler {
  private ResultSetMetadata metadata = ResultSetMetadata.getDefaultInstance();
  private List<Value> row = new ArrayList<>();
  private @Nullable Chunks unfinished;

  public ResultSetMetadata metadata() {
    return metadata;
  }

  /** Returns the rows that this message completes. */
  public List<List<Value>> add(PartialResultSet message) {
    if (message.hasMetadata() && !metadata.hasRowType()) {
      metadata = message.getMetadata();
    }
    int width = metadata.getRowType().getFieldsCount();
    List<List<Value>> rows = new ArrayList<>();
    int count = message.getValuesCount();
    for (int i = 0; i < count; i++) {
      Value value = message.getValues(i);
      boolean continues = i == count - 1 && message.getChunkedValue();
      if (unfinished != null || continues) {
        Chunks chunks = unfinished == null ? new Chunks(value) : unfinished.append(value);
        unfinished = continues ? chunks : null;
        if (continues) {
          break;
        }
        value = chunks.build();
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
