package dev.spanline.source.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.source.transport.ByteBudget.Account;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ByteBudgetTest {
  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;

  private final AtomicLong used = new AtomicLong();
  private final ByteBudget budget = new ByteBudget(16 * MIB, used);
  private final Account one = budget.openAccount();
  private final Account other = budget.openAccount();

  @Test
  void itIsNearlyEmptyBelowAQuarter() {
    hold(4 * MIB - 1);
    assertThat(budget.isNearlyEmpty()).isTrue();

    hold(1);
    assertThat(budget.isNearlyEmpty()).isFalse();
  }

  @Test
  void withRoomAQueryPausesAboveOneMebibyteUntilItsQueueIsEmpty() {
    one.tryCharge(MIB);
    assertThat(one.isPaused()).isFalse();

    one.tryCharge(1);
    assertThat(one.isPaused()).isTrue();

    one.dequeue(MIB);
    assertThat(one.tryResume(true)).isFalse();

    one.dequeue(1);
    assertThat(one.tryResume(false)).isTrue();
    assertThat(one.isPaused()).isFalse();
  }

  @Test
  void fromHalfTheLimitABusyQueryPausesUntilThereIsRoom() {
    Account holder = hold(8 * MIB);

    pause(one);
    assertThat(one.tryResume(false)).isFalse();

    holder.close();
    assertThat(one.tryResume(false)).isTrue();
  }

  @Test
  void theWindowsOfPausedCallsCountTowardsTheLimit() {
    hold(8 * MIB);
    for (int i = 0; i < 31; i++) {
      pause(budget.openAccount());
    }
    pause(one);
    long before = used.get();

    assertThat(other.tryCharge(5 * KIB)).isFalse();
    assertThat(used).hasValue(before);

    one.releaseQuery();
    assertThat(other.tryCharge(5 * KIB)).isTrue();
  }

  @Test
  void overTheLimitAnIdleQueryStillGetsItsHeartbeats() {
    hold(17 * MIB);

    assertThat(one.tryCharge(4 * KIB)).isTrue();
    assertThat(one.isPaused()).isFalse();
    assertThat(one.tryCharge(1)).isFalse();
  }

  @Test
  void oneStarvedQueryAtATimeOverdrawsUntilItHasAnEvent() {
    hold(8 * MIB);
    pause(one);
    pause(other);
    hold(9 * MIB);

    assertThat(one.tryResume(true)).isTrue();
    assertThat(other.tryResume(true)).isFalse();
    assertThat(one.tryCharge(20 * MIB)).isTrue();

    one.dequeue(20 * MIB);
    one.holdShare(1);
    assertThat(other.tryResume(true)).isTrue();
    assertThat(one.tryResume(true)).isFalse();

    other.releaseQuery();
    assertThat(one.tryResume(true)).isTrue();
  }

  @Test
  void onlyTheFirstInLineIsSparedAndItStillPauses() {
    hold(17 * MIB);
    one.joinLine();
    other.joinLine();

    assertThat(other.tryCharge(5 * KIB)).isFalse();
    pause(one);

    one.close();
    assertThat(other.tryCharge(5 * KIB)).isTrue();
  }

  /** Has a new partition hold an event of this size. */
  private Account hold(long bytes) {
    Account holder = budget.openAccount();
    assertThat(holder.tryCharge(bytes)).isTrue();
    holder.dequeue(bytes);
    holder.holdShare(1);
    holder.releaseQuery();
    return holder;
  }

  private static void pause(Account account) {
    assertThat(account.tryCharge(5 * KIB)).isTrue();
    assertThat(account.isPaused()).isTrue();
    account.dequeue(5 * KIB);
  }
}
