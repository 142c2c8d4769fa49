package dev.spanline.common.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.runtime.InternalSinkRecord;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class HeldRecordTest {
  private static final int LARGE = 1_000_000;

  @Test
  void aWorkersRecordLetsItsDataGoAndWeighsWhatWasFetched() {
    ConsumerRecord<byte[], byte[]> fetched = fetched(LARGE, new RecordHeaders());

    HeldRecord held =
        new HeldRecord(new InternalSinkRecord(fetched, decoded("small")), new UnsettledOffsets());

    assertThat(held.record().value()).isNull();
    assertThat(((InternalSinkRecord) held.record()).originalRecord()).isSameAs(fetched);
    assertThat(held.offset()).isEqualTo(7);
    assertThat(held.weight()).isBetween((long) LARGE, LARGE + 2_000L);
  }

  @Test
  void headersCountInBothTheirForms() {
    RecordHeaders headers = new RecordHeaders();
    headers.add("large", new byte[LARGE]).add("empty", null);

    HeldRecord held =
        new HeldRecord(
            new InternalSinkRecord(fetched(1, headers), decoded("small")), new UnsettledOffsets());

    assertThat(held.weight()).isGreaterThan(2L * LARGE);
  }

  @Test
  void anyOtherRecordIsKeptWholeAndWeighedByItsData() {
    SinkRecord record = decoded(Map.of("texts", List.of("x".repeat(LARGE))));

    HeldRecord held = new HeldRecord(record, new UnsettledOffsets());

    assertThat(held.record()).isSameAs(record);
    assertThat(held.weight()).isGreaterThan(2L * LARGE);
  }

  private static SinkRecord decoded(Object value) {
    return new SinkRecord("t", 0, null, null, null, value, 7);
  }

  private static ConsumerRecord<byte[], byte[]> fetched(int size, RecordHeaders headers) {
    return new ConsumerRecord<>(
        "t",
        0,
        7,
        0,
        TimestampType.CREATE_TIME,
        -1,
        -1,
        null,
        new byte[size],
        headers,
        Optional.empty());
  }
}
