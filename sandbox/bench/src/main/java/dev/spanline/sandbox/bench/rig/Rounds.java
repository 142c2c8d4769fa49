package dev.spanline.sandbox.bench.rig;

import com.google.common.collect.Maps;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.process.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Gives sides one backlog after another. Each is timed from an idle worker to its last change. */
final class Rounds {
  private static final Duration LOOK_INTERVAL = Duration.ofMillis(20);

  /** Asking costs the worker a little, so it is done rarely. */
  private static final Duration HEALTH_INTERVAL = Duration.ofSeconds(10);

  private final Rig rig;
  private final List<Contender> contenders;
  private int round;

  Rounds(Rig rig, List<Contender> contenders) {
    this.rig = rig;
    this.contenders = contenders;
  }

  Costs run(int warmUps, int measured) {
    Map<String, List<Cost>> costs = new HashMap<>();
    for (; round < warmUps + measured; round++) {
      for (Contender contender : contenders) {
        load(contender);
        if (round < warmUps) {
          time(contender, "warm-up");
        } else {
          costs
              .computeIfAbsent(contender.name(), name -> new ArrayList<>())
              .add(time(contender, "measured"));
        }
      }
    }
    finish();
    contenders.forEach(contender -> contender.side().close());
    return new Costs(Maps.transformValues(costs, Cost::median));
  }

  Cost once() {
    Contender contender = contenders.get(0);
    load(contender);
    Cost cost = rig.effort().profiles() ? profile(contender) : time(contender, "once");
    contender.side().check(contender.roundSize());
    return cost;
  }

  private void finish() {
    if (rig.effort().profiles()) {
      for (Contender contender : contenders) {
        load(contender);
        profile(contender);
      }
      round++;
    }
    contenders.forEach(contender -> contender.side().check((long) round * contender.roundSize()));
  }

  private Cost profile(Contender contender) {
    Profiler profiler = new Profiler(rig.worker().handle(), rig.stack().temporaryFolder());
    Cost cost = time(contender, "profiled");
    System.err.print(profiler.stop());
    return cost;
  }

  private void load(Contender contender) {
    long size = contender.roundSize();
    contender.side().load(round * size, (round + 1) * size);
  }

  private Cost time(Contender contender, String purpose) {
    long size = contender.roundSize();
    Duration cpuBefore = rig.cpu();
    long start = System.nanoTime();
    contender.side().release();
    await(contender, (round + 1) * size);
    Duration wall = Duration.ofNanos(System.nanoTime() - start);
    Cost cost = new Cost(size, rig.cpu().minus(cpuBefore), wall);
    System.err.printf(
        Locale.ROOT,
        "  %-30s %-8s %,9d changes %6.1f s %,9.0f/s %,9.1f us of CPU each%n",
        contender.name(),
        purpose,
        size,
        wall.toMillis() / 1e3,
        cost.perSecond(),
        cost.cpuMicrosEach());
    return cost;
  }

  private void await(Contender contender, long until) {
    long start = System.nanoTime();
    long limit = Waiting.LIMIT.plusMillis(contender.roundSize()).toNanos();
    long healthDue = HEALTH_INTERVAL.toNanos();
    while (!contender.side().hasReached(until)) {
      long waited = System.nanoTime() - start;
      if (waited > healthDue) {
        healthDue = waited + HEALTH_INTERVAL.toNanos();
        rig.requireAlive();
        contender.side().requireHealthy();
      }
      if (waited > limit) {
        throw new SandboxException("Gave up waiting for " + contender.name() + ".");
      }
      // Long rounds need less precision, and looking takes CPU from the machine.
      LockSupport.parkNanos(Math.max(LOOK_INTERVAL.toNanos(), waited / 100));
    }
  }
}
