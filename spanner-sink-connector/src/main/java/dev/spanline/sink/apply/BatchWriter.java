package dev.spanline.sink.apply;

import static java.util.Comparator.comparingInt;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.Catalog;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies batches. The result does not depend on the order of the changes, so a batch that Spanner
 * rejects can be split anywhere, until the changes at fault stand alone.
 */
public record BatchWriter(Protocol protocol) implements Target {

  static final String DELETE_CHILDREN =
      "Delete the children with partitioned DML, then send the record again.";

  public static BatchWriter withShadowsInTarget(Store target) {
    return new BatchWriter(new Protocol.OneTransaction(target));
  }

  public static BatchWriter withSeparateShadows(Store target, Store shadows) {
    return new BatchWriter(new Protocol.TwoTransactions(target, shadows));
  }

  @Override
  public void write(Catalog catalog, List<Submission> batch, boolean checkDependencies) {
    List<Submission> plain = new ArrayList<>(batch.size());
    List<Submission> cascading = new ArrayList<>();
    for (Submission one : batch) {
      if (one.verdict() == null) {
        (one.change().isDelete() && catalog.cascadesFrom(one.key().table()) ? cascading : plain)
            .add(one);
      }
    }
    // Cascades are planned from what is committed, so they follow in a transaction of their own.
    attempt(new RowPlanner(catalog), inWriteOrder(catalog, plain), checkDependencies);
    attempt(new CascadePlanner(catalog), inWriteOrder(catalog, cascading), checkDependencies);
  }

  private void attempt(Planner planner, List<Submission> batch, boolean checkDependencies) {
    if (batch.isEmpty()) {
      return;
    }
    try {
      SpannerException refusal = commit(planner, batch, checkDependencies);
      if (refusal != null && BatchFailure.of(refusal) == BatchFailure.UNEXPLAINED) {
        // Before blaming a change, try a write of no rows. If that fails too, it throws.
        protocol.probe(batch.get(0).key().table());
        if (batch.size() == 1) {
          // The database may have recovered just before the probe.
          refusal = commit(planner, batch, checkDependencies);
        }
      }
      if (refusal == null) {
        return;
      }
      if (BatchFailure.of(refusal) == BatchFailure.BLOCKED && !checkDependencies) {
        attempt(planner, batch, true);
      } else if (batch.size() > 1) {
        split(planner, batch, checkDependencies);
      } else {
        Verdict verdict = Explanation.of(refusal, batch.get(0).key().table());
        batch
            .get(0)
            .decide(
                planner instanceof CascadePlanner && verdict instanceof Verdict.Refused refused
                    ? refusedCascade(refused)
                    : verdict);
      }
    } catch (Descendants.TooManyException e) {
      if (batch.size() > 1) {
        split(planner, batch, checkDependencies);
      } else {
        batch.get(0).decide(tooManyDescendants(batch.get(0)));
      }
    }
  }

  /** Null if it succeeded. A failure that cannot be a change's fault is thrown. */
  private @Nullable SpannerException commit(
      Planner planner, List<Submission> batch, boolean checkDependencies) {
    try {
      protocol
          .commit(reads -> planner.plan(batch, reads, checkDependencies))
          .verdicts()
          .forEach(Submission::decide);
      return null;
    } catch (SpannerException e) {
      return switch (BatchFailure.of(e)) {
        case BLOCKED, REFUSED, UNEXPLAINED -> e;
        case ABORTED, TRANSIENT, SCHEMA_CHANGED, FATAL -> throw e;
      };
    }
  }

  private void split(Planner planner, List<Submission> batch, boolean checkDependencies) {
    int half = batch.size() / 2;
    attempt(planner, batch.subList(0, half), checkDependencies);
    attempt(planner, batch.subList(half, batch.size()), checkDependencies);
  }

  /** In this order, the first half of a split batch never depends on the second. */
  private static List<Submission> inWriteOrder(Catalog catalog, List<Submission> batch) {
    batch.sort(
        comparingInt(one -> Plan.writeOrder(catalog, one.key().table(), one.change().isDelete())));
    return batch;
  }

  private static Verdict tooManyDescendants(Submission delete) {
    return new Verdict.Refused(
        "Its delete from table %s cascades to more than the %d rows that the sink can check."
            .formatted(delete.key().table(), Descendants.MAX_ROWS),
        DELETE_CHILDREN);
  }

  private static Verdict refusedCascade(Verdict.Refused refused) {
    return new Verdict.Refused(
        refused.cause()
            + " A commit allows 80,000 mutations. Each row that a foreign key's cascade removes counts, and so does each index entry of any removed row.",
        DELETE_CHILDREN);
  }
}
