package dev.spanline.source.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.source.lineage.ResumePoint.Mark;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ResumePointTest {
  private static final int RECORDS = 8;
  private static final int STEPS = 3;

  @Property(seed = "1", tries = 200)
  void itCoversExactlyWhatWasPublishedInAnyOrder(@ForAll long seed) {
    Random random = new Random(seed);
    int[][] published = new int[2][RECORDS];
    ResumePoint point = ResumePoint.at(1);
    for (int round = 0; round < 40; round++) {
      int transaction = random.nextInt(2);
      int sequence = random.nextInt(RECORDS);
      if (published[transaction][sequence] < STEPS) {
        int step = published[transaction][sequence]++;
        point =
            point.after(
                1, new Mark("t" + transaction, sequence, step == STEPS - 1 ? Mark.WHOLE : step));
      }
      assertCovers(point, "t" + transaction, published[transaction]);
      point
          .gaps()
          .values()
          .forEach(gaps -> assertThat(Gaps.parse(gaps.toString())).isEqualTo(gaps));
    }
  }

  @Example
  void recordsWithNoGapsBetweenThemTakeOneMark() {
    ResumePoint point = ResumePoint.at(1);
    for (int sequence = 0; sequence < RECORDS; sequence++) {
      point = point.after(1, new Mark("t", sequence, Mark.WHOLE));
    }

    assertThat(point)
        .isEqualTo(new ResumePoint(1, List.of(new Mark("t", RECORDS - 1, Mark.WHOLE)), Map.of()));
  }

  private static void assertCovers(ResumePoint point, String transaction, int[] published) {
    for (int sequence = 0; sequence < RECORDS; sequence++) {
      for (int step = 0; step < STEPS; step++) {
        assertThat(point.covers(1, new Mark(transaction, sequence, step)))
            .isEqualTo(step < published[sequence]);
      }
    }
  }
}
