package dev.spanline.tools.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.sink.ResentHeaders;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

class DeadLetterHeadersTest {
  private static final String CONTEXT = "__connect.errors.";

  @Property(seed = "1", tries = 200)
  void coordinatesAreReadBackAndAreNoPartOfTheCause(
      @ForAll @IntRange int partition, @ForAll @LongRange(max = 1L << 59) long offset) {
    String message = "The record at offset %d of t-%d cannot be written. Too long.";
    DeadLetter letter = letter();
    add(letter, "topic", "t");
    add(letter, "partition", Integer.toString(partition));
    add(letter, "offset", Long.toString(offset));
    add(letter, "exception.message", message.formatted(offset, partition));

    assertThat(letter.origin())
        .contains(
            new DeadLetter.OriginalRecord("t", partition, offset, letter.record().timestamp()));
    assertThat(letter.cause()).isEqualTo("Too long.");
  }

  @Property(seed = "2", tries = 500)
  void damagedHeadersGiveOneLineAndAreNotSentAgain(@ForAll byte[] damage) {
    DeadLetter letter = letter();
    for (String name : List.of("topic", "partition", "offset", "exception.message")) {
      letter.record().headers().add(CONTEXT + name, damage);
    }
    letter.record().headers().add(ResentHeaders.FIRST_TIMESTAMP, damage);

    letter.origin().ifPresent(origin -> assertThat(origin.offset()).isNotNegative());
    assertThat(letter.cause()).doesNotContainPattern("\\p{Cntrl}");
    assertThat(letter.resentTo("t", null).headers())
        .allSatisfy(
            header -> {
              assertThat(header.key()).startsWith("spanline.first.");
              assertThat(header.value()).asString(UTF_8).matches("-?\\d+");
            })
        .extracting(Header::key)
        .containsOnlyOnce(ResentHeaders.FIRST_TIMESTAMP);
  }

  @Example
  void aRecordThatFailsAgainKeepsItsFirstOffset() {
    DeadLetter first = letter();
    add(first, "offset", "7");
    DeadLetter second = letter();
    first.resentTo("t", null).headers().forEach(second.record().headers()::add);
    add(second, "offset", "90");

    assertThat(second.resentTo("t", null).headers().headers(ResentHeaders.FIRST_OFFSET))
        .map(header -> new String(header.value(), UTF_8))
        .containsExactly("7");
  }

  private static DeadLetter letter() {
    return new DeadLetter(new ConsumerRecord<>("dead", 0, 0, new byte[0], new byte[0]));
  }

  private static void add(DeadLetter letter, String name, String value) {
    letter.record().headers().add(CONTEXT + name, value.getBytes(UTF_8));
  }
}
