package dev.spanline.tools.status;

import dev.spanline.tools.ConnectApi;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What one look at the cluster has to go on.
 *
 * @param limit for how long work may stand still
 * @param diagnosis what a worker finds wrong when it validates a connector; it may take a while
 */
record Look(
    Instant now,
    Duration limit,
    ConnectApi connect,
    WorkerMetrics metrics,
    Stillness stillness,
    Function<Deployed, List<String>> diagnosis) {
  /** Whether a connector's work is stuck. It marks the report if that is too early to say. */
  boolean isStuck(Health health, Object thing, Object position, Duration allowance) {
    // The time is taken now, since a look can be slow. A worker by default stores offsets once a
    // minute, and a little late.
    Stillness.Verdict verdict =
        stillness.judge(
            List.of(health.name, thing),
            position,
            Instant.now(),
            limit.plus(limit.dividedBy(20)).plus(allowance));
    health.undecided |= verdict == Stillness.Verdict.UNDECIDED;
    return verdict == Stillness.Verdict.STUCK;
  }

  /** Reports work that is stuck, with the cause that the worker sees if it sees one. */
  void stuck(Deployed connector, Health health, String what, String otherwise) {
    List<String> causes = diagnosis.apply(connector);
    health.problem(
        what
            + causes.stream()
                .map(cause -> " The worker finds: " + cause)
                .collect(Collectors.joining()),
        causes.isEmpty()
            ? otherwise
            : "Repair that. The connector retries, and goes on by itself.");
  }

  Duration since(Instant time) {
    return Duration.between(time, now);
  }
}
