package dev.spanline.tools.verify;

import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the wrong rows right: first writes, from the parents down, and then deletes, back up. */
record Repairs(Source source, Function<TablePair, Optional<String>> objections, PrintWriter err) {
  private static final long MAX_CHARACTERS = 64L << 20;

  private record Started(TableReport report, TableRepair repair) {}

  void run(List<TableReport> reports) {
    List<Started> tables = new ArrayList<>();
    for (TableReport report : reports) {
      Optional<String> objection = objections.apply(report.pair());
      if (objection.isPresent()) {
        say(report, objection.get());
      } else if (report.pair().source().isKeyless()) {
        say(report, "it has no key. Have Debezium replace its rows by a blocking snapshot.");
      } else {
        report
            .pair()
            .repair()
            .get()
            .ifPresentOrElse(
                repair -> tables.add(new Started(report, repair)),
                () -> say(report, "its copy does not exist. Take a snapshot of it."));
      }
    }
    tables.sort(Comparator.comparingInt(table -> table.repair().depth()));
    Deque<Runnable> deletes = new ArrayDeque<>();
    tables.forEach(table -> deletes.push(upsert(table.report(), table.repair())));
    deletes.forEach(Runnable::run);
  }

  /** Returns the deletes, which are left for later. */
  private Runnable upsert(TableReport report, TableRepair repair) {
    TablePair pair = report.pair();
    Function<List<String>, String> keys = pair.keys();
    Function<List<@Nullable Object>, @Nullable String> keyOf =
        row -> {
          String key = keys.apply(pair.texts(row));
          return report.wrongKeys().contains(key) ? key : null;
        };
    repair.observe(keyOf, read(pair, keyOf, new HashSet<>()));
    Set<String> gone = new HashSet<>(report.wrongKeys());
    Map<String, List<@Nullable Object>> rows = read(pair, keyOf, gone);
    Set<String> said = new HashSet<>();
    Consumer<String> problems =
        problem -> {
          if (said.add(problem)) {
            say(report, problem);
          }
        };
    if (!rows.isEmpty() && !pair.source().uncompared().isEmpty() && !repair.keepsOtherColumns()) {
      problems.accept(
          "a write would empty " + pair.source().uncompared() + ". Take a snapshot of it.");
    } else {
      repair.upsert(rows, problems);
    }
    return () -> repair.delete(gone, problems);
  }

  /** Rows beyond the bound are left for the next run, but are still taken out of {@code gone}. */
  private Map<String, List<@Nullable Object>> read(
      TablePair pair, Function<List<@Nullable Object>, @Nullable String> keyOf, Set<String> gone) {
    Map<String, List<@Nullable Object>> rows = new LinkedHashMap<>();
    AtomicLong characters = new AtomicLong();
    source.scan(
        pair.source(),
        row -> {
          String key = keyOf.apply(row);
          if (key != null) {
            gone.remove(key);
            if (characters.getAndAdd(row.toString().length()) < MAX_CHARACTERS) {
              rows.put(key, row);
            }
          }
        });
    return rows;
  }

  private void say(TableReport report, String problem) {
    err.println("Cannot repair all of " + report.pair().source().name() + ": " + problem);
  }
}
