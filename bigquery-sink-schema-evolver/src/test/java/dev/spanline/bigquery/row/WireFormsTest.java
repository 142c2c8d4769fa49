package dev.spanline.bigquery.row;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The hand-written fast paths agree with the libraries that they stand in for. */
class WireFormsTest {
  @Property(seed = "1", tries = 300)
  void rowsAreWhatProtobufWouldWrite(
      @ForAll @IntRange(min = 1, max = 10_003) int field,
      @ForAll long number,
      @ForAll double fraction,
      @ForAll String text,
      @ForAll @IntRange(max = 20_000) int length)
      throws IOException {
    RowBuffer buffer = new RowBuffer();
    buffer.int64(field, number);
    int start = buffer.startMessage(field);
    buffer.bytes(field, new byte[length]);
    buffer.float64(field, fraction);
    buffer.endMessage(start);
    buffer.string(field, text);

    ByteArrayOutputStream nested = new ByteArrayOutputStream();
    CodedOutputStream inner = CodedOutputStream.newInstance(nested);
    inner.writeByteArray(field, new byte[length]);
    inner.writeDouble(field, fraction);
    inner.flush();
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    CodedOutputStream outer = CodedOutputStream.newInstance(expected);
    outer.writeInt64(field, number);
    outer.writeByteArray(field, nested.toByteArray());
    outer.writeString(field, text);
    outer.flush();
    assertThat(buffer.finish()).isEqualTo(expected.toByteArray());
  }
}
