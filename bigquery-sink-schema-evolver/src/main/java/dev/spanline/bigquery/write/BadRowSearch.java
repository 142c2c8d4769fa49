package dev.spanline.bigquery.write;

import com.google.common.collect.Sets;
import dev.spanline.bigquery.api.ApiFailure;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Decides whether a row is to blame for a refusal that may as well be the table's. It is if the row
 * was refused, another append then succeeded, and the row is refused again for a reason that was
 * given before that success. So a fault of the table blames no row, whether it lasts, ends or
 * begins during the search.
 */
final class BadRowSearch {
  /** About half of these appends hold a single row, picked at random. */
  private static final int MAX_REFUSALS_IN_A_ROW = 64;

  private static final Pattern WORD_WITH_DIGITS = Pattern.compile("\\b\\w*\\d\\w*");

  private final Set<HeldRow> refused = Sets.newIdentityHashSet();
  private final Set<HeldRow> refusedBeforeSuccess = Sets.newIdentityHashSet();
  private final Set<String> reasons = new HashSet<>();
  private final Set<String> reasonsBeforeSuccess = new HashSet<>();
  private int refusalsInARow;

  /** Takes note of a refusal, and returns what is wrong with each row that is now to blame. */
  Map<Integer, String> refused(List<HeldRow> rows, ApiFailure failure) {
    Map<Integer, String> suspected =
        rows.size() == 1 && failure.rowProblems().isEmpty()
            ? Map.of(0, failure.reason())
            : failure.rowProblems();
    Map<Integer, String> bad = new HashMap<>();
    suspected.forEach(
        (index, reason) -> {
          if (refusedBeforeSuccess.contains(rows.get(index))
              && reasonsBeforeSuccess.contains(gist(reason))) {
            bad.put(index, reason);
          }
          reasons.add(gist(reason));
        });
    reasons.add(gist(failure.reason()));
    refused.addAll(rows);
    refusalsInARow = bad.isEmpty() ? refusalsInARow + 1 : 0;
    return bad;
  }

  /** Some append to the table has succeeded. */
  void written() {
    if (!refused.isEmpty()) {
      refusedBeforeSuccess.addAll(refused);
      reasonsBeforeSuccess.addAll(reasons);
      refused.clear();
      reasons.clear();
      refusalsInARow = 0;
    }
  }

  /** Whether so much was refused, of this many rows, that the table seems to take none. */
  boolean isHopeless(long rows) {
    return refusalsInARow >= Math.min(MAX_REFUSALS_IN_A_ROW, 2 * rows);
  }

  /** Without the ids and indexes that differ from one request to the next. */
  private static String gist(String reason) {
    return WORD_WITH_DIGITS.matcher(reason).replaceAll("");
  }
}
