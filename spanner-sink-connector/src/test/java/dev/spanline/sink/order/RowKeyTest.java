package dev.spanline.sink.order;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.Schemas;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RowKeyTest {
  private static final Table TABLE = Schemas.table("t", List.of());

  @Test
  void aKeyAsSpannerReturnsItEqualsTheOneThatWasWritten() {
    String uuid = "0f8fad5b-d9cb-469f-a165-70867728950e";
    ByteArray bytes = ByteArray.copyFrom("x");
    RowKey written =
        new RowKey(TABLE, Value.uuid(UUID.fromString(uuid)), Value.int64(7), Value.bytes(bytes));
    RowKey read =
        new RowKey(
            TABLE,
            Value.uuid(UUID.fromString(uuid)),
            Value.protoEnum(7L, "a.E"),
            Value.protoMessage(bytes, "a.M"));

    assertThat(read).isEqualTo(written);
    assertThat(read.toKey()).isEqualTo(Key.of(uuid, 7L, bytes));
  }
}
