package dev.spanline.tools.verify;

import dev.spanline.tools.ProgressBar;
import dev.spanline.tools.verify.KeyObservations.Pass;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compares tables in rounds. A row that differs is only a suspect until the connectors have caught
 * up with the read that saw it, and both sides have been read again.
 */
final class Verifier {
  private static final int ROUNDS = 3;
  private static final long LOADED_BYTES = 8 << 20;

  /** A table's suspects, with room for its next round. */
  private record PendingTable(TablePair pair, TableReport findings, DigestFile digests) {}

  private final Source source;
  private final CatchUp catchUp;
  private final Path folder;
  private final int maxListed;
  private final PrintWriter err;
  private Instant lastRead = Instant.MIN;

  Verifier(Source source, CatchUp catchUp, Path folder, int maxListed, PrintWriter err) {
    this.source = source;
    this.catchUp = catchUp;
    this.folder = folder;
    this.maxListed = maxListed;
    this.err = err;
  }

  List<TableReport> compare(List<TablePair> pairs, boolean keepKeys) {
    List<PendingTable> open =
        pairs.stream()
            .map(
                pair ->
                    new PendingTable(
                        pair, new TableReport(pair, maxListed, keepKeys), newDigests()))
            .toList();
    List<TableReport> findings = open.stream().map(PendingTable::findings).toList();
    try {
      for (int round = 1; round <= ROUNDS && !open.isEmpty(); round++) {
        if (round > 1) {
          awaitConnectors(open.stream().map(PendingTable::pair).toList());
        }
        open = round(open, round);
      }
      return findings;
    } finally {
      open.forEach(table -> table.digests.close());
    }
  }

  private void awaitConnectors(List<TablePair> pairs) {
    err.println("Tables with rows that may be in flight: " + pairs.size() + ". Waiting for them.");
    catchUp.await(lastRead, pairs.stream().map(pair -> pair.source().topic()).toList());
    CatchUp.sleep(Collections.max(pairs.stream().map(TablePair::staleness).toList()));
  }

  /** Returns the tables that still have suspects. */
  private List<PendingTable> round(List<PendingTable> tables, int round) {
    ProgressBar bar = new ProgressBar(err, tables.size());
    List<PendingTable> open = new ArrayList<>();
    try {
      for (int done = 0; done < tables.size(); done++) {
        PendingTable table = tables.get(done);
        read(table, bar, done);
        DigestFile suspects = newDigests();
        table.digests.drain((key, seen) -> judge(key, seen, round, table.findings, suspects));
        if (suspects.isEmpty()) {
          suspects.close();
        } else {
          suspects.rest();
          open.add(new PendingTable(table.pair, table.findings, suspects));
        }
      }
      return open;
    } finally {
      bar.erase();
    }
  }

  private void read(PendingTable table, ProgressBar bar, int done) {
    ComparedTable original = table.pair.source();
    Function<List<String>, String> keys = table.pair.keys();
    AtomicLong rows = new AtomicLong();
    Function<Pass, Consumer<List<@Nullable Object>>> into =
        read ->
            row -> {
              List<String> cells = table.pair.texts(row);
              table.digests.add(keys.apply(cells), read, RowDigest.of(cells));
              long count = rows.incrementAndGet();
              bar.show(
                  done,
                  () ->
                      "%s: %,d rows of the %s"
                          .formatted(
                              original.name(), count, read == Pass.COPY ? "copy" : "source"));
            };
    table.pair.copy().forEach(into.apply(Pass.COPY));
    rows.set(0);
    lastRead = source.scan(original, into.apply(Pass.SOURCE));
    table.findings.sourceRows(rows.get());
  }

  private static void judge(
      String key, KeyObservations seen, int round, TableReport findings, DigestFile suspects) {
    switch (seen.judge(round == 1)) {
      case WRONG -> findings.wrong(key, seen);
      case EQUAL -> {
        if (seen.wasSuspect()) {
          findings.wasInFlight();
        }
      }
      case SUSPECT -> {
        if (round == ROUNDS) {
          findings.keptChanging(key);
        } else {
          suspects.add(key, Pass.EARLIER_COPY, seen.in(Pass.COPY));
          suspects.add(key, Pass.EARLIER_SOURCE, seen.in(Pass.SOURCE));
        }
      }
    }
  }

  private DigestFile newDigests() {
    return new DigestFile(folder, LOADED_BYTES);
  }
}
