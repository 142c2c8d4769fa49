package dev.spanline.sink.flow;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.HeldRecord;
import dev.spanline.common.sink.UnsettledOffsets;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.Schemas;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.Positions;
import dev.spanline.sink.order.RowChange;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class PendingQueueTest {
  private static final Limits ROOMY = new Limits(2000, 1, Long.MAX_VALUE, Duration.ofHours(1));

  @Test
  void aBatchOfWideRowsStaysUnderTheMutationLimit() {
    int rows = queueOf(2000, 200, "x").takeBatch(ROOMY).size();

    assertThat(rows * (200 + 1 + 5)).as("cells, with the shadow rows").isBetween(75_000, 80_000);
  }

  @Test
  void aBatchOfLargeRowsStaysUnderTheCommitSizeEvenInThreeByteCharacters() {
    assertThat(queueOf(100, 1, "€".repeat(2_000_000)).takeBatch(ROOMY)).hasSizeBetween(2, 16);
  }

  @Test
  void aRowLargerThanTheBufferGoesAlone() {
    Limits tiny = new Limits(2000, 1, 1024, Duration.ofHours(1));

    assertThat(queueOf(3, 1, "x".repeat(5000)).takeBatch(tiny)).hasSize(1);
  }

  @Test
  void whatARecordHoldsBesideItsMappedValuesCounts() {
    RowChange change = queueOf(1, 1, "x").first().change();
    SinkRecord record =
        new SinkRecord("t", 0, null, null, null, Map.of("dropped", "x".repeat(40_000)), 0);
    record.headers().addBytes("trace", new byte[40_000]);

    assertThat(new PendingChange(held(record), false, change, 0, Instant.EPOCH).cost.bytes())
        .isGreaterThan(160_000);
  }

  private static HeldRecord held(SinkRecord record) {
    return new HeldRecord(record, new UnsettledOffsets());
  }

  private static PendingQueue queueOf(int rows, int columns, String text) {
    Table table =
        Schemas.table(
            "t",
            IntStream.range(0, columns)
                .mapToObj(i -> Column.of("c" + i, i, "STRING(MAX)"))
                .toList(),
            "c0");
    Value[] values = new Value[columns];
    Arrays.fill(values, Value.string(text));
    RowChange change =
        new RowChange(
            table,
            RowChange.Operation.UPSERT,
            values,
            Positions.debeziumPostgres(0, false, 1, ChangeType.INSERT));
    PendingQueue queue = new PendingQueue();
    for (int offset = 0; offset < rows; offset++) {
      queue.add(
          new PendingChange(
              held(new SinkRecord("t", 0, null, null, null, null, offset)),
              false,
              change,
              offset,
              Instant.EPOCH));
    }
    return queue;
  }
}
