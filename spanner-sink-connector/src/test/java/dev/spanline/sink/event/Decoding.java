package dev.spanline.sink.event;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.cloud.spanner.Dialect;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.Damage;
import dev.spanline.sink.catalog.LiveCatalog;
import dev.spanline.sink.catalog.Schemas;
import dev.spanline.sink.order.RowChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.sink.SinkRecord;

/** A decoder in front of a target whose schema a test can change. */
public final class Decoding implements LiveCatalog {
  private final Map<String, String> settings = new HashMap<>();
  private Catalog known;
  private Catalog actual;
  private ChangeDecoder decoder;

  public Decoding(Table... tables) {
    alter(tables);
    known = actual;
  }

  /** Columns are "name TYPE", after a * if they are in the key or a = if they are generated. */
  static Table table(String name, String... definitions) {
    List<Column> columns = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (String definition : definitions) {
      String[] parts = definition.replaceFirst("^[*=]", "").split(" ", 2);
      columns.add(
          Column.of(parts[0], columns.size(), parts[1])
              .with(true, definition.startsWith("="), false));
      if (definition.startsWith("*")) {
        key.add(parts[0]);
      }
    }
    return Schemas.table(name, columns, key.toArray(String[]::new));
  }

  Decoding with(String key, String value) {
    settings.put(key, value);
    decoder = null;
    return this;
  }

  void alter(Table... tables) {
    actual = new Catalog(Dialect.GOOGLE_STANDARD_SQL, List.of(tables), List.of());
  }

  List<RowChange> changes(SinkRecord record) {
    if (decoder == null) {
      AbstractConfig config = new AbstractConfig(EventSettings.KEYS.definition(), settings, false);
      decoder = new ChangeDecoder(config, this);
    }
    return decoder.decode(record);
  }

  /** The entries that are reported now, each with the names that it was compared with. */
  Map<String, Collection<String>> unmatchedAt(Instant now) {
    Map<String, Collection<String>> unmatched = new HashMap<>();
    decoder.reviewMapping(now, (key, entry, known) -> unmatched.put(entry, known));
    return unmatched;
  }

  public RowChange change(Object value) {
    return changes(record(null, value, 0)).get(0);
  }

  String rows(Object value) {
    return rows(null, value);
  }

  /** Such as "UPSERT t id=1 name=a", with "; " between changes. */
  String rows(Object key, Object value) {
    return changes(record(key, value, 0)).stream().map(Decoding::describe).collect(joining("; "));
  }

  /** However the event is damaged, it decodes or is a bad record; nothing else is thrown. */
  void checkDamaged(String sound, long seed) {
    assertThat(rows(sound)).isNotEmpty();
    Random random = new Random(seed);
    int refused = 0;
    for (int tries = 0; tries < 3000; tries++) {
      String damaged = Damage.to(sound, random);
      Throwable failure = catchThrowable(() -> rows(damaged));
      if (failure != null) {
        assertThat(failure).as(damaged).isInstanceOf(BadRecordException.class).hasNoCause();
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  static SinkRecord record(Object key, Object value, long offset) {
    return new SinkRecord("topic", 0, null, key, null, value, offset);
  }

  @Override
  public Catalog current() {
    return known;
  }

  @Override
  public Catalog refreshed() {
    known = actual;
    return known;
  }

  @Override
  public boolean exists(String qualifiedName) {
    return qualifiedName.contains(".") && actual.table(qualifiedName) != null;
  }

  private static String describe(RowChange change) {
    return change.operation()
        + " "
        + change.table()
        + change.table().columns().stream()
            .filter(column -> change.values()[column.index()] != null)
            .map(column -> " " + column.name() + "=" + change.values()[column.index()])
            .collect(joining());
  }
}
