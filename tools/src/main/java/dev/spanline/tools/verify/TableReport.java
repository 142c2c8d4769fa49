package dev.spanline.tools.verify;

import dev.spanline.tools.verify.KeyObservations.Pass;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What the comparison of one table found. */
final class TableReport {
  /** The most wrong keys that are kept for a repair. */
  static final int MAX_KEPT = 100_000;

  private final TablePair pair;
  private final int maxListed;
  private final boolean keepsKeys;
  private final List<String> listed = new ArrayList<>();
  private final Set<String> wrongKeys = new HashSet<>();
  private long rows;
  private long missing;
  private long extra;
  private long different;
  private long inFlight;
  private long changing;

  TableReport(TablePair pair, int maxListed, boolean keepsKeys) {
    this.keepsKeys = keepsKeys;
    this.pair = pair;
    this.maxListed = maxListed;
  }

  void sourceRows(long count) {
    rows = count;
  }

  void wasInFlight() {
    inFlight++;
  }

  void keptChanging(String key) {
    changing++;
    list("changing  " + key);
  }

  void wrong(String key, KeyObservations seen) {
    if (keepsKeys && wrongKeys.size() < MAX_KEPT) {
      wrongKeys.add(key);
    }
    RowDigest source = seen.in(Pass.SOURCE);
    RowDigest copy = seen.in(Pass.COPY);
    if (copy.rows() < source.rows()) {
      missing++;
      list("missing   " + key);
    } else if (copy.rows() > source.rows()) {
      extra++;
      list("extra     " + key);
    } else {
      different++;
      List<String> names = pair.source().columnNames();
      list(
          "different "
              + key
              + " in "
              + source.differences(copy).mapToObj(names::get).collect(Collectors.joining(", ")));
    }
  }

  TablePair pair() {
    return pair;
  }

  Set<String> wrongKeys() {
    return wrongKeys;
  }

  long wrongRows() {
    return missing + extra + different;
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s -> %s: %d rows; %d missing, %d extra, %d different; %d were in flight, %d kept changing"
            .formatted(
                pair.source().name(),
                pair.copyName(),
                rows,
                missing,
                extra,
                different,
                inFlight,
                changing));
    if (!pair.source().uncompared().isEmpty()) {
      lines.add("  not compared: " + String.join(", ", pair.source().uncompared()));
    }
    if (!pair.source().uncopied().isEmpty()) {
      lines.add(
          "  not compared, since generated or left out: "
              + String.join(", ", pair.source().uncopied()));
    }
    lines.addAll(listed);
    long unlisted = wrongRows() + changing - listed.size();
    if (unlisted > 0) {
      lines.add("  and " + unlisted + " more; raise --max-listed to see them");
    }
    return lines;
  }

  private void list(String line) {
    if (listed.size() < maxListed) {
      listed.add("  " + line);
    }
  }
}
