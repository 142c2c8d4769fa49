package dev.spanline.bigquery.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class PartitionClockTest {
  @Property(seed = "52")
  void timeNeverFallsThroughAnyStepsOfTheClockAndRestarts(
      @ForAll @Size(max = 25) List<@IntRange(max = 900_000) Integer> times, @ForAll long seed) {
    Random random = new Random(seed);
    PartitionClock clock = new PartitionClock();
    List<Long> given = new ArrayList<>();
    for (int offset = 0; offset < times.size(); offset++) {
      given.add(clock.next(offset, times.get(offset), offset));
      if (random.nextBoolean()) {
        clock = PartitionClock.parse(clock.toString());
        for (int again = random.nextInt(offset + 1); again <= offset; again++) {
          assertThat(clock.next(again, times.get(again), again)).isEqualTo(given.get(again));
        }
      }
    }

    assertThat(given).isSorted();
    for (int offset = 0; offset < times.size(); offset++) {
      assertThat(clock.earlier(offset, times.get(offset))).isEqualTo(given.get(offset));
    }
  }

  @Example
  void uncommittedRecordsOutlastTheBoundOnCorrections() {
    PartitionClock clock = new PartitionClock();
    for (int offset = 0; offset < 200; offset++) {
      clock.next(offset, offset % 2 == 0 ? 1000 + offset : 0, 0);
    }

    assertThat(clock.committedAt(0)).hasSizeLessThan(1000);
    assertThat(PartitionClock.parse(clock.toString()).next(1, 0, 0)).isGreaterThanOrEqualTo(1000);
  }

  @Example
  void aRecordThatIsOldByBothClocksKeepsItsTime() {
    PartitionClock clock = PartitionClock.parse("spanline-clock-1 7 900000 900000 3 5 800000");

    assertThat(clock.next(8, 1000, 1000)).isEqualTo(1000);
    assertThat(clock.next(9, 1000, 900_000)).isEqualTo(900_000);
    assertThat(clock).hasToString("spanline-clock-1 9 900000 900000 3 5 800000 9 9 900000");
    assertThat(PartitionClock.parse("something else")).hasToString("");
  }
}
