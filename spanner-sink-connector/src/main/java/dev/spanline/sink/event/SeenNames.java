package dev.spanline.sink.event;

import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.mapping.MappingCheck;
import dev.spanline.sink.mapping.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Warns, once each, of the mapping's entries that match none of the names in a task's events.
 * Without a session file, nothing else tells what the source's names are.
 */
final class SeenNames {
  private static final Duration SETTLING = Duration.ofSeconds(5);
  private static final int MAX_NAMES = 200_000;

  private final MappingCheck check;
  private final Map<SourceTable, Set<String>> seen = new HashMap<>();
  private final Set<List<String>> reported = new HashSet<>();
  private int names;
  private boolean grown;
  private Instant due = Instant.MAX;

  SeenNames(MappingCheck check) {
    this.check = check;
  }

  void add(ChangeEvent event) {
    if (!check.hasEntries() || event.mapped() || names >= MAX_NAMES) {
      return;
    }
    Set<String> columns = seen.get(event.table());
    if (columns == null) {
      columns = new HashSet<>();
      seen.put(event.table(), columns);
      names++;
      grown = true;
    }
    // A delete may carry its key alone.
    if (columns.isEmpty() && event.type() != ChangeType.DELETE) {
      columns.addAll(event.unchanged());
      event.row().cells().stream().map(Cell::column).forEach(columns::add);
      names += columns.size();
      grown = true;
    }
  }

  /** Waits until no new table has come for a while, so that a start gives few false alarms. */
  void review(Instant now, MappingCheck.Report report) {
    if (grown) {
      grown = false;
      due = now.plus(SETTLING);
    } else if (now.isAfter(due)) {
      due = Instant.MAX;
      check.againstEvents(
          seen,
          (key, entry, known) -> {
            if (reported.add(List.of(key, entry))) {
              report.unmatched(key, entry, known);
            }
          });
    }
  }
}
