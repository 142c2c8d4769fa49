package dev.spanline.it.migration;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import dev.spanline.it.migration.Checker.Difference;
import dev.spanline.it.migration.Choices.Upset;
import dev.spanline.it.migration.Migration.Copy;
import dev.spanline.it.migration.Migration.Output;
import dev.spanline.sandbox.process.Resources;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * One seed's history, and its judgement. A copy may differ from the source only where a dead letter
 * or {@code check} says why; {@code verify} must see what the checker sees, and repair it.
 */
final class SeedRun implements AutoCloseable {
  private final Resources resources = new Resources();
  private final Random random;
  private final Choices choices;
  private Server server;
  private Shop shop;
  private Migration migration;
  private String findings = "";

  /** The rows that were deleted while Debezium was not reading, as "table id". */
  private final Set<String> deletedInGap = new HashSet<>();

  /** A blocking snapshot can hold rows that Debezium then sends again from the log. */
  private final Set<String> insertedDuringSnapshot = new HashSet<>();

  SeedRun(int seed) {
    random = new Random(new Random(seed).nextLong());
    choices = Choices.of(seed, random);
  }

  /** Returns a line about the outcome. */
  String run() throws IOException {
    System.out.println(choices);
    start();
    for (Upset upset : choices.upsets()) {
      shop.transact(25);
      upset(upset);
    }
    shop.transact(25);
    settle();
    return choices.product()
        + ": "
        + judge(migration.spanner)
        + " in Spanner; "
        + judge(migration.bigQuery)
        + " in BigQuery";
  }

  @Override
  public void close() {
    resources.close();
  }

  private void start() throws IOException {
    server = resources.add(choices.product().start(choices.gtids()));
    if (choices.upsets().contains(Upset.PROMOTION)) {
      server.addReplica();
    }
    shop = new Shop(server, choices, random);
    shop.transact(40);
    migration = resources.add(new Migration(choices.product(), server, choices.dialect()));
    migration.debezium.putAll(choices.debezium());
    migration.debezium.put("signal.data.collection", "shop.signals");
    migration.debezium.put("incremental.snapshot.chunk.size", "8");
    migration
        .spanner
        .settings()
        .putAll(
            Map.of("tasks.max", "2", "lossy.conversions", "infinity", "wait.timeout.ms", "2000"));
    if (choices.awkwardValues()) {
      migration.debezium.put("event.converting.failure.handling.mode", "warn");
    }
    if (choices.avro()) {
      migration.useAvro();
    }
    if (choices.separateShadows()) {
      migration.useShadowDatabase();
    }
    setRowImage();
    migration.deploy();
    shop.transact(25);
    awaitStreaming();
    settle();
  }

  private void setRowImage() {
    if (!choices.isPostgres() && !choices.wholeRows()) {
      server.execute("SET GLOBAL binlog_row_image = NOBLOB");
    }
  }

  private void upset(Upset upset) {
    switch (upset) {
      case DDL -> shop.alter();
      case KILL -> migration.killWorker();
      case BLOCKING_SNAPSHOT -> snapshot("blocking");
      case INCREMENTAL_SNAPSHOT -> snapshot("incremental");
      case GAP, RESET, PROMOTION -> interrupt(upset);
    }
  }

  private void snapshot(String type) {
    settle();
    int before = migration.countEvents(Shop.MARKER);
    Set<String> existing = ids();
    shop.signalSnapshot(type);
    shop.transact(40);
    if (type.equals("blocking")) {
      insertedDuringSnapshot.addAll(Sets.difference(ids(), existing));
    }
    migration.await("the snapshot", () -> migration.countEvents(Shop.MARKER) > before);
    if (type.equals("blocking")) {
      awaitOffsetPastSignal();
    }
    awaitStreaming();
  }

  /**
   * Until then, a kill has Debezium obey the signal again. After DDL, it would then read the older
   * log with the newer schema, and fail. The first commit may have begun before the snapshot ended.
   */
  private void awaitOffsetPastSignal() {
    for (int commit = 0; commit < 2; commit++) {
      JsonNode before = migration.storedOffset();
      migration.await(
          "Debezium's next offset",
          () -> shop.mark() > 0 && !migration.storedOffset().equals(before));
    }
  }

  private void interrupt(Upset upset) {
    settle();
    migration.stopDebezium();
    if (upset == Upset.PROMOTION) {
      server.promoteReplica();
      setRowImage();
    }
    if (upset == Upset.PROMOTION && !choices.isPostgres()) {
      shop.transact(10);
      migration.resumeDebezium();
      return;
    }
    // PostgreSQL's standby has no replication slot, so its promotion leaves a gap too.
    if (upset != Upset.RESET) {
      Set<String> existing = ids();
      shop.transact(25);
      deletedInGap.addAll(Sets.difference(existing, ids()));
    }
    server.resetLog();
    migration.restartDebezium(upset == Upset.RESET ? "no_data" : "initial");
    awaitStreaming();
  }

  /** Until then, a kill has Debezium take its snapshot again, and lose the deletes in between. */
  private void awaitStreaming() {
    migration.await("Debezium to stream", () -> shop.mark() > 0 && migration.isPastSnapshot());
  }

  private Set<String> ids() {
    Set<String> ids = new HashSet<>();
    shop.tables.forEach(
        (table, columns) ->
            Checker.read(server, table, columns)
                .forEach(
                    row ->
                        ids.add(
                            table
                                + " id "
                                + columns.get("id").family().spell(row.get("id"), true))));
    return ids;
  }

  /** Findings add up, since an awkward value may be gone from the source by the end. */
  private void settle() {
    migration.awaitArrival(Shop.MARKER, "n", Integer.toString(shop.mark()));
    findings += migration.check().text();
  }

  private String judge(Copy copy) {
    Map<String, List<String>> letters = migration.deadLetters(copy);
    letters.forEach(
        (table, messages) ->
            assertThat(
                    isNamed(table, ".*")
                        || findings.contains("binlog_row_image")
                        || findings.contains("note shop." + table + ": An update of its key"))
                .as("check foresaw %s of %s in%n%s", messages.get(0), table, findings)
                .isTrue());
    List<Difference> found = differences(copy);
    assertThat(found)
        .as("unexplained in %s, with findings%n%s", copy.name(), findings)
        .filteredOn(one -> !letters.containsKey(one.table()) && !isExplained(one))
        .isEmpty();

    Output verified = migration.verify(copy, "--repair");
    List<Difference> left = differences(copy);
    String[] rounds = verified.text().split("After the repair:");
    assertThat(wrongTables(rounds[0]))
        .as("%s%n%s", verified.text(), found)
        .isEqualTo(tablesOf(found));
    assertThat(wrongTables(rounds[rounds.length - 1]))
        .as("%s%n%s", verified.text(), left)
        .isEqualTo(tablesOf(left));
    assertThat(verified.exit()).as(verified.text()).isEqualTo(left.isEmpty() ? 0 : 1);
    assertThat(left)
        .as(verified.text())
        .filteredOn(
            one ->
                !verified.text().contains("Cannot repair all of shop." + one.table() + ":")
                    && !isKeyMisread(one.table())
                    && !(letters.containsKey(one.table()) && one.column().equals(Checker.ROWS)))
        .isEmpty();
    return "%d dead letters, %d explained differences, %d left after the repair"
        .formatted(letters.values().stream().mapToInt(List::size).sum(), found.size(), left.size());
  }

  private boolean isExplained(Difference one) {
    if (one.table().equals(Shop.KEYLESS)) {
      return insertedDuringSnapshot.contains(
          one.table() + " " + one.detail().replace(": 4, not 2", ""));
    }
    return isNamed(one.table(), one.column())
        || isKeyMisread(one.table())
        || findings.contains("PROBLEM shop." + one.table() + ": The server does not log")
        || (one.column().equals("filled") && findings.contains("added with a default"))
        || deletedInGap.contains(one.table() + " " + one.detail().replace(": 1, not 0", ""));
  }

  private boolean isKeyMisread(String table) {
    return isNamed(table, "id");
  }

  private boolean isNamed(String table, String column) {
    return Pattern.compile("PROBLEM [^:]*shop\\." + table + "\\." + column + "[,:]")
        .matcher(findings)
        .find();
  }

  private List<Difference> differences(Copy copy) {
    boolean hex = choices.debezium().get("binary.handling.mode").equals("hex");
    return shop.tables.entrySet().stream()
        .filter(table -> copy == migration.spanner || !table.getKey().equals(Shop.KEYLESS))
        .flatMap(
            table ->
                Checker.compare(
                    table.getKey(),
                    table.getValue(),
                    Checker.read(server, table.getKey(), table.getValue()),
                    copy.rows().apply(table.getKey()),
                    hex)
                    .stream())
        .toList();
  }

  private static Set<String> tablesOf(List<Difference> differences) {
    return differences.stream().map(Difference::table).collect(toSet());
  }

  private static Set<String> wrongTables(String report) {
    return report
        .lines()
        .filter(line -> line.contains(" -> ") && !line.contains(" 0 missing, 0 extra, 0 different"))
        .map(line -> line.substring("shop.".length(), line.indexOf(" -> ")))
        .collect(toSet());
  }
}
