package dev.spanline.sink.order;

import static dev.spanline.sink.kind.ChangeType.INSERT;
import static dev.spanline.sink.kind.ChangeType.UPDATE;
import static dev.spanline.sink.order.PositionOrder.isNewer;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.Schemas;
import dev.spanline.sink.kind.Emission;
import dev.spanline.sink.kind.Positions;
import dev.spanline.sink.kind.SourcePosition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.BeforeTry;

/** Histories of one row, each listed as Debezium sends it, with the value that must stay. */
class DebeziumOrderTest {
  private static final long HOUR = 3_600_000;
  private static final Table TABLE =
      Schemas.table("t", List.of(Column.of("id", 0, "INT64"), Column.of("v", 1, "INT64")), "id");

  private final List<RowChange> sent = new ArrayList<>();
  private long readMicros = 1_000_000_000_000L;
  private int value;
  private String gtid = "";
  private long totalOrder;

  @BeforeTry
  void reset() {
    sent.clear();
  }

  @Property(seed = "51")
  void aCompressedTransactionEndsAtItsLastChange(
      @ForAll @Size(min = 1, max = 8) List<@IntRange(max = 3) Integer> rows,
      @ForAll boolean numbered) {
    for (int row : rows) {
      totalOrder = numbered ? sent.size() + 1 : 0;
      change(binlog(5, "b.1", 9, row));
    }

    assertEndsAt(value);
  }

  @Example
  void aRepeatThatStopsInTheMiddleOfATransactionChangesNothing() {
    for (totalOrder = 1; totalOrder <= 3; totalOrder++) {
      change(binlog(5, "b.1", 9, 0));
    }
    value = 0;
    totalOrder = 1;
    change(binlog(5, "b.1", 9, 0));

    assertEndsAt(3);
  }

  @Example
  void aRestartWithinATransactionStartsItsNumbersAgain() {
    totalOrder = 7;
    change(binlog(5, "b.1", 9, 0));
    totalOrder = 1;
    change(binlog(5, "b.1", 9, 0));

    assertEndsAt(2);
  }

  @Example
  void anOrdinaryRepeatLoses() {
    change(binlog(5, "b.1", 9, 0));
    change(binlog(6, "b.1", 10, 0));
    value = 0;
    change(binlog(5, "b.1", 9, 0));

    assertEndsAt(2);
  }

  @Example
  void aSecondSnapshotBeatsWhatItHoldsEvenIfThatIsSentAfterIt() {
    change(binlog(5, "b.1", 9, 0));
    change(Positions.debeziumMySql(9000, true, "b.1", 50, 0, INSERT));
    change(binlog(6000, "b.1", 20, 0));
    assertEndsAt(2);

    change(binlog(9000, "b.1", 50, 0));
    assertEndsAt(4);
  }

  @Example
  void aTransactionThatWasOpenAcrossPostgreSqlsSnapshotBeatsIt() {
    change(Positions.debeziumPostgres(5, false, 10, UPDATE));
    change(Positions.debeziumPostgres(6, true, 90, INSERT));
    assertEndsAt(2);

    change(Positions.debeziumPostgres(7, false, 20, UPDATE));
    assertEndsAt(3);
  }

  @Example
  void theLogMayStartAgain() {
    gtid = "a:90";
    change(binlog(5, "b.7", 900, 0));
    gtid = "a:1";
    change(binlog(6, "b.1", 4, 0));

    assertEndsAt(2);
  }

  @Example
  void aPromotedReplicaMayHaveLowerNumbersAndASlowClock() {
    gtid = "a:90";
    change(binlog(5000, "b.7", 900, 0));
    gtid = "b:1";
    change(binlog(4000, "b.1", 4, 0));

    assertEndsAt(2);
  }

  @Example
  void aLongStatementHasTheTimeAtWhichItBegan() {
    change(binlog(HOUR, "b.1", 4, 0));
    change(binlog(5, "b.1", 9, 0));

    assertEndsAt(2);
  }

  @Example
  void aRowOfFormatOneYieldsToALaterSnapshotAndToALaterLog() {
    SourcePosition stored = binlog(5000, "b.7", 900, 0);

    assertThat(isNewer(change(Positions.debeziumMySql(6000, true, "b.7", 990, 0, INSERT)), stored))
        .isTrue();
    assertThat(isNewer(change(Positions.debeziumMySql(4000, true, "b.7", 800, 0, INSERT)), stored))
        .isFalse();
    assertThat(isNewer(change(binlog(HOUR, "b.1", 4, 0)), stored)).isTrue();
    assertThat(isNewer(change(binlog(4000, "b.7", 800, 0)), stored)).isFalse();
  }

  @Example
  void whatIsSkippedThoughItMayBeNewerIsCounted() {
    RowChange first = row(Positions.datastreamMySql(5, "b.7", 900, UPDATE, "a"));
    RowFold fold = new RowFold(RowKey.of(first), null);
    fold.add(first);
    assertThat(fold.add(row(Positions.datastreamMySql(HOUR, "b.1", 4, UPDATE, "b"))))
        .isEqualTo(Effect.OVERRULED);

    fold = new RowFold(RowKey.of(first), null);
    fold.add(row(change(Positions.debeziumPostgres(5, false, 10, UPDATE))));
    assertThat(fold.add(row(change(Positions.debeziumPostgres(5, false, 10, UPDATE)))))
        .isEqualTo(Effect.TIED);
  }

  private static SourcePosition binlog(long millis, String file, long pos, long row) {
    return Positions.debeziumMySql(millis, false, file, pos, row, UPDATE);
  }

  private SourcePosition change(SourcePosition at) {
    readMicros += 10;
    SourcePosition position =
        at.with(new Emission(readMicros, 1, sent.size(), totalOrder, gtid, 1, value, ++value));
    sent.add(row(position));
    return position;
  }

  private RowChange row(SourcePosition position) {
    return new RowChange(
        TABLE,
        RowChange.Operation.UPSERT,
        new Value[] {Value.int64(1), Value.int64(value)},
        position);
  }

  /** In the order of sending, and in others, as after a trip through the dead-letter topic. */
  private void assertEndsAt(long expected) {
    List<RowChange> arriving = new ArrayList<>(sent);
    for (int seed = 0; seed < 20; seed++) {
      RowFold fold = new RowFold(RowKey.of(sent.get(0)), null);
      arriving.forEach(fold::add);
      assertThat(fold.write(false).values()[1].getInt64()).isEqualTo(expected);
      Collections.shuffle(arriving, new Random(seed));
    }
  }
}
