package dev.spanline.source.lineage;

import static java.util.Objects.checkIndex;
import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.ListValue;
import dev.spanline.source.lineage.Cursor.Mark;
import dev.spanline.source.lineage.Ledger.Grant;
import dev.spanline.source.time.Nanos;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** How a {@link Ledger} is stored in Connect's offsets. Every later release must read it. */
public final class OffsetFormat {
  /** Offsets cannot be listed, so task 0 asks for this many to find those of earlier runs. */
  public static final int MAX_TASKS = 256;

  /** Format 2 adds gaps. An offset that has none is written as format 1. */
  private static final int VERSION = 2;

  private static final String TASK = "task";
  private static final String REWIND = "rewind";
  private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

  // The names of these components, and of Mark's, are the names in the stored JSON.
  private record Body(List<Item> items, Map<String, Long> adopted, Map<String, Long> finished) {}

  private record Item(
      @Nullable Integer grantedTo,
      long time,
      @Nullable String token,
      @Nullable List<Mark> marks,
      @Nullable Map<String, String> gaps,
      @Nullable List<String> awaiting,
      @Nullable String id,
      @Nullable String table,
      @Nullable String after,
      @Nullable String until) {}

  private OffsetFormat() {}

  /** The source partition of a task. */
  public static Map<String, Object> keyOf(int task) {
    return Map.of(TASK, task);
  }

  /** Throws unless a task could start from this offset, which a user wants to write. */
  public static void check(@Nullable Map<String, ?> key, Map<String, ?> offset) {
    if (key == null
        || key.size() != 1
        || !(key.get(TASK) instanceof Number task)
        || !task.toString().matches("\\d{1,3}")
        || task.intValue() >= MAX_TASKS) {
      throw new ConnectException("The partition of an offset must be {\"task\": <number>}.");
    }
    if (rewindOf(offset).isEmpty()) {
      decode(offset);
    } else if (task.intValue() != 0) {
      throw new ConnectException("Give the rewind to {\"task\": 0} alone; all tasks follow it.");
    }
  }

  static OptionalLong rewindOf(Map<String, ?> offset) {
    if (!offset.containsKey(REWIND)) {
      return OptionalLong.empty();
    }
    try {
      long time = Nanos.parse(String.valueOf(offset.get(REWIND)));
      if (offset.size() == 1 && time > Nanos.PER_SECOND && time < Nanos.NEVER) {
        return OptionalLong.of(time);
      }
    } catch (DateTimeParseException e) {
      throw badRewind();
    }
    throw badRewind();
  }

  static Map<String, Object> encode(Ledger ledger) {
    List<Item> items = new ArrayList<>();
    ledger.work().forEach(work -> items.add(item(null, work)));
    ledger.grants().forEach(grant -> items.add(item(grant.task(), grant.work())));
    Body body = new Body(items, new TreeMap<>(ledger.adopted()), new TreeMap<>(ledger.finished()));
    Map<String, Object> offset = new LinkedHashMap<>();
    offset.put("format", items.stream().allMatch(item -> item.gaps == null) ? 1 : VERSION);
    offset.put("stream", ledger.terms().stream());
    offset.put("epoch", ledger.epoch());
    offset.put("tasks", ledger.terms().tasks());
    offset.put("request", ledger.terms().request());
    offset.put("watermark", Nanos.text(ledger.watermark()));
    offset.put("floor", Nanos.text(ledger.floor()));
    offset.put("work", JSON.toJson(body));
    return offset;
  }

  static Ledger decode(Map<String, ?> offset) {
    if (offset.get("format") instanceof Number format && format.longValue() > VERSION) {
      throw new ConnectException(
          "The offsets have format %s, from a later release. Run that release, or rewind."
              .formatted(format));
    }
    try {
      return ledger(offset);
    } catch (InvalidProtocolBufferException | RuntimeException e) {
      // No cause: it could quote a row's key.
      throw new ConnectException(
          "An offset is not one that this connector wrote. To move the connector, give {\"task\": 0} the offset {\"rewind\": \"<RFC 3339 time>\"}.");
    }
  }

  private static Ledger ledger(Map<String, ?> offset) throws InvalidProtocolBufferException {
    int tasks = Math.toIntExact(number(offset, "tasks"));
    if (number(offset, "format") < 1 || tasks < 1 || tasks > MAX_TASKS) {
      throw new IllegalArgumentException();
    }
    Body body = JSON.fromJson(text(offset, "work"), Body.class);
    List<Work> work = new ArrayList<>();
    List<Grant> grants = new ArrayList<>();
    for (Item item : body.items) {
      if (item.grantedTo == null) {
        work.add(work(item));
      } else {
        grants.add(new Grant(checkIndex(item.grantedTo, tasks), work(item)));
      }
    }
    return new Ledger(
        new Terms(text(offset, "stream"), tasks, text(offset, "request")),
        number(offset, "epoch"),
        Nanos.parse(text(offset, "watermark")),
        Nanos.parse(text(offset, "floor")),
        work,
        grants,
        Map.copyOf(body.adopted),
        Map.copyOf(body.finished));
  }

  private static Item item(@Nullable Integer grantedTo, Work work) {
    if (work instanceof StreamPartition partition) {
      List<Mark> marks = nullIfEmpty(partition.cursor().marks());
      List<String> awaiting = nullIfEmpty(partition.awaiting());
      Map<String, String> gaps = new TreeMap<>();
      partition
          .cursor()
          .gaps()
          .forEach((transaction, open) -> gaps.put(transaction, open.toString()));
      return new Item(
          grantedTo,
          work.time(),
          partition.token(),
          marks,
          gaps.isEmpty() ? null : gaps,
          awaiting,
          null,
          null,
          null,
          null);
    }
    SnapshotRange range = (SnapshotRange) work;
    String after = range.after() == null ? null : SnapshotRange.text(range.after());
    String until = range.until() == null ? null : SnapshotRange.text(range.until());
    return new Item(
        grantedTo, work.time(), null, null, null, null, range.id(), range.table(), after, until);
  }

  private static Work work(Item item) throws InvalidProtocolBufferException {
    if (item.token != null) {
      Map<String, Gaps> gaps = new HashMap<>();
      if (item.gaps != null) {
        item.gaps.forEach((transaction, text) -> gaps.put(transaction, Gaps.parse(text)));
      }
      Cursor cursor = new Cursor(item.time, orEmpty(item.marks), Map.copyOf(gaps));
      return StreamPartition.of(item.token, cursor, orEmpty(item.awaiting));
    }
    return new SnapshotRange(
        requireNonNull(item.id),
        requireNonNull(item.table),
        item.time,
        key(item.after),
        key(item.until));
  }

  private static @Nullable ListValue key(@Nullable String text)
      throws InvalidProtocolBufferException {
    return text == null ? null : ListValue.parseFrom(Base64.getDecoder().decode(text));
  }

  private static <T> @Nullable List<T> nullIfEmpty(List<T> list) {
    return list.isEmpty() ? null : list;
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : List.copyOf(list);
  }

  private static long number(Map<String, ?> offset, String name) {
    return ((Number) requireNonNull(offset.get(name))).longValue();
  }

  private static String text(Map<String, ?> offset, String name) {
    return (String) requireNonNull(offset.get(name));
  }

  private static ConnectException badRewind() {
    return new ConnectException(
        "A rewind is an offset with one field, such as {\"rewind\": \"2026-01-31T12:00:00Z\"}.");
  }
}
