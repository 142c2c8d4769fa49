package dev.spanline.sink.apply;

import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.SpannerExceptionFactory;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.apply.Store.Lock;
import dev.spanline.sink.apply.Store.Transaction;
import dev.spanline.sink.order.RowWrite;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Makes one attempt to plan and commit a batch. A shadow row is never ahead of its data row. */
abstract sealed class Protocol {
  final Store target;
  final Store shadows;

  Protocol(Store target, Store shadows) {
    this.target = target;
    this.shadows = shadows;
  }

  abstract Plan commit(Function<Reads, Plan> planner);

  /** Throws unless the table and its shadow table both take writes. */
  void probe(Table table) {
    try (Transaction data = target.begin()) {
      data.probe(table);
    }
    try (Transaction shadow = shadows.begin()) {
      shadow.probeShadow(table);
    }
  }

  /** Shadow tables beside the data: both commit together. */
  static final class OneTransaction extends Protocol {
    OneTransaction(Store target) {
      super(target, target);
    }

    @Override
    Plan commit(Function<Reads, Plan> planner) {
      try (Transaction both = target.begin()) {
        Plan plan = planner.apply(new Reads(both, both, Lock.SHARED));
        if (!plan.writesNothing()) {
          both.commit(plan.rows(), plan.shadows());
        }
        return plan;
      }
    }
  }

  /**
   * Shadow tables in another database. Spanner can take a transaction's locks away at any time, so
   * the shadow locks alone cannot keep an old write from landing on a newer one. The data rows are
   * locked too, and the shadow locks are then shown to be still held: any newer writer has either
   * finished before, and is seen, or must wait for the data commit.
   */
  static final class TwoTransactions extends Protocol {
    TwoTransactions(Store target, Store shadows) {
      super(target, shadows);
    }

    @Override
    Plan commit(Function<Reads, Plan> planner) {
      try (Transaction shadow = shadows.begin();
          Transaction data = target.begin()) {
        Reads reads = new Reads(data, shadow, Lock.EXCLUSIVE);
        Plan plan = planner.apply(reads);
        if (plan.writesNothing()) {
          return plan;
        }
        data.readKeys(plan.rows().stream().map(RowWrite::key).toList(), Lock.EXCLUSIVE);
        if (!reads.locksStillHeld()) {
          throw SpannerExceptionFactory.newSpannerException(
              ErrorCode.ABORTED, "Another writer changed a shadow row.");
        }
        commitInOrder(plan, data, shadow);
        return plan;
      }
    }

    private static void commitInOrder(Plan plan, Transaction data, Transaction shadow) {
      boolean dataCommitted = false;
      try {
        data.commit(plan.rows(), Map.of());
        dataCommitted = true;
        shadow.commit(List.of(), plan.shadows());
      } catch (RuntimeException e) {
        boolean refused =
            e instanceof SpannerException known && BatchFailure.of(known) != BatchFailure.TRANSIENT;
        if (dataCommitted || !refused) {
          plan.verdicts().forEach(TwoTransactions::markIfWritten);
        }
        throw e;
      }
    }

    private static void markIfWritten(Submission submission, Verdict verdict) {
      if (verdict instanceof Verdict.Done) {
        submission.markMaybeHalfWritten();
      }
    }
  }
}
