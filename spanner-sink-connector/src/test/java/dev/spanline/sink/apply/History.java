package dev.spanline.sink.apply;

import static dev.spanline.sink.apply.Shop.CUSTOMERS;
import static dev.spanline.sink.apply.Shop.LINES;
import static dev.spanline.sink.apply.Shop.NOTES;
import static dev.spanline.sink.apply.Shop.ORDERS;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A source database that logs what is done to it, and, like MySQL, not what cascades. */
final class History {
  static final List<Table> INTERLEAVED = List.of(CUSTOMERS, ORDERS, ORDERS, LINES);
  static final List<Table> ALL = List.of(CUSTOMERS, ORDERS, LINES, NOTES);

  private final MemoryStore source = new MemoryStore();
  private final List<RowChange> events = new ArrayList<>();

  History(RowChange... changes) {
    List.of(changes).forEach(this::perform);
  }

  /** Each key part takes one of {@code keys} values. Events on the foreign key are whole. */
  static History random(Random random, List<Table> tables, int keys, int length) {
    History history = new History();
    while (history.events.size() < length) {
      Table table = tables.get(random.nextInt(tables.size()));
      Operation operation = Operation.values()[random.nextInt(4) % 3];
      if (table == NOTES && operation == Operation.PARTIAL) {
        continue;
      }
      int position = history.events.size() + 1;
      Integer[] values = new Integer[table.columns().size()];
      for (int i = 0; i < values.length; i++) {
        if (i < table.key().size() || table.columns().get(i).name().equals("customer")) {
          values[i] = random.nextInt(keys);
        } else if (operation != Operation.PARTIAL || random.nextBoolean()) {
          values[i] = position;
        }
      }
      history.attempt(Shop.change(table, operation, position, values));
    }
    return history;
  }

  List<RowChange> events() {
    return events;
  }

  /** Shuffled, with about a third of them twice. */
  List<RowChange> delivered(Random random) {
    List<RowChange> delivered = new ArrayList<>(events);
    events.stream().filter(unused -> random.nextInt(3) == 0).forEach(delivered::add);
    Collections.shuffle(delivered, random);
    return delivered;
  }

  List<String> finalRows() {
    return source.contents();
  }

  private void attempt(RowChange change) {
    boolean exists = !source.readKeys(List.of(RowKey.of(change)), Store.Lock.SHARED).isEmpty();
    try {
      if (exists || change.operation() == Operation.UPSERT) {
        perform(change);
      }
    } catch (SpannerException e) {
      // The row has no parent, so the source would have refused it too.
    }
  }

  private void perform(RowChange change) {
    RowWrite.MutationType kind =
        change.operation() == Operation.DELETE
            ? RowWrite.MutationType.DELETE
            : RowWrite.MutationType.INSERT_OR_UPDATE;
    source.commit(List.of(new RowWrite(RowKey.of(change), kind, change.values())), Map.of());
    events.add(change);
  }
}
