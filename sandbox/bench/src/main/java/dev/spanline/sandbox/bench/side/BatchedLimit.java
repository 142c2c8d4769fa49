package dev.spanline.sandbox.bench.side;

import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.TransactionContext;
import dev.spanline.sandbox.bench.rig.Side;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The most that the emulator allows a sink: the reads and commits of the shadow protocol, for
 * batches of new rows that were built beforehand, with no Kafka and no worker.
 */
public final class BatchedLimit implements Side {
  private static final int BATCH = 2_000;

  private final Target target;
  private final List<Batch> batches = new ArrayList<>();

  private record Batch(
      Map<String, KeySet> keysByTable, List<Mutation> data, List<Mutation> shadows) {}

  /** The target is closed with this. */
  public BatchedLimit(Target target) {
    this.target = target;
    target.createShadowTables();
  }

  @Override
  public void load(long from, long until) {
    batches.clear();
    for (long first = from; first < until; first += BATCH) {
      Map<String, KeySet.Builder> keys = new LinkedHashMap<>();
      List<Mutation> data = new ArrayList<>();
      List<Mutation> shadows = new ArrayList<>();
      for (long change = first; change < Math.min(until, first + BATCH); change++) {
        long id = target.workload.id(change);
        keys.computeIfAbsent(target.workload.tableOf(id), table -> KeySet.newBuilder())
            .addKey(Key.of(id));
        data.add(Mutations.data(target.workload, change));
        shadows.add(Mutations.shadow(target.workload, change));
      }
      Map<String, KeySet> built = new LinkedHashMap<>();
      keys.forEach((table, own) -> built.put(table, own.build()));
      batches.add(new Batch(built, data, shadows));
    }
  }

  @Override
  public void release() {
    batches.forEach(this::apply);
  }

  @Override
  public boolean hasReached(long until) {
    return target.hasApplied(until - 1);
  }

  @Override
  public void requireHealthy() {}

  @Override
  public void check(long until) {
    target.check(until);
  }

  @Override
  public void close() {
    target.close();
  }

  private void apply(Batch batch) {
    target
        .shadows
        .client()
        .readWriteTransaction()
        .allowNestedTransaction()
        .run(
            transaction -> {
              requireNone(transaction, Target.SHADOW_PREFIX, batch);
              if (target.separate) {
                applyApart(transaction, batch);
              } else {
                transaction.buffer(batch.data());
              }
              transaction.buffer(batch.shadows());
              return null;
            });
  }

  private void applyApart(TransactionContext shadows, Batch batch) {
    target
        .data
        .client()
        .readWriteTransaction()
        .run(
            data -> {
              requireNone(data, "", batch);
              requireNone(shadows, Target.SHADOW_PREFIX, batch);
              data.buffer(batch.data());
              return null;
            });
  }

  private static void requireNone(TransactionContext transaction, String prefix, Batch batch) {
    for (Map.Entry<String, KeySet> keys : batch.keysByTable().entrySet()) {
      String table = prefix + keys.getKey();
      try (ResultSet rows = transaction.read(table, keys.getValue(), List.of(Workload.ID))) {
        if (rows.next()) {
          throw new SandboxException("Wrong result: a new row is in " + table + " already.");
        }
      }
    }
  }
}
