package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.spanner.v1.ReadRequest;
import dev.spanline.sandbox.spanner.scripted.Call;
import dev.spanline.sandbox.spanner.scripted.Fault;
import dev.spanline.sandbox.spanner.scripted.Write;
import io.grpc.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;

class SnapshotTest extends ScriptedTest {
  private static final int ROWS = 3000;
  private static final String OTHER =
      "CREATE TABLE other (id INT64, a STRING(MAX)) PRIMARY KEY (id)";

  @Test
  void rowsComeInParallelRangesAndThenTheChangesMadeMeanwhile() {
    createFilled("CREATE TABLE t (id INT64, a STRING(MAX), b STRING(MAX)) PRIMARY KEY (id DESC)");
    db.partitionReadsInto(6);
    Fault slow = db.inject(Fault.hang().on(SnapshotTest::readsRange).always());
    TestWorker worker = snapshotting("tasks.max", "2");
    worker.until(() -> db.openCalls().stream().filter(SnapshotTest::readsRange).count() == 6);
    assertThat(worker.watermark()).as("no watermark before the last row").isEqualTo(Instant.EPOCH);
    worker.until(() -> worker.metric(1, "snapshot-ranges-remaining") > 0);
    db.write(update(5, "new"), delete(6), insert(ROWS, "new", "y"));
    db.lift(slow);

    List<Struct> changes = drain(worker);

    assertEveryRowOnce(changes.subList(0, ROWS));
    assertThat(column(changes.subList(0, ROWS), "a")).containsOnly("old");
    assertThat(changes.stream().skip(ROWS).map(c -> c.get("op")))
        .containsExactlyInAnyOrder("u", "d", "c");
    assertEachKeyInOrder(changes);
    assertThat(worker.metric(0, "snapshot-rows-total") + worker.metric(1, "snapshot-rows-total"))
        .isEqualTo(ROWS);
  }

  @Test
  void resumesAtTheRowAfterCrashesErrorsAndAChangeOfTaskCount() {
    createFilled(TABLE);
    db.partitionReadsInto(3);
    Fault error =
        db.inject(Fault.fail(Status.UNAVAILABLE).on(Call.Kind.READ).afterRows(500).times(2));
    TestWorker worker = snapshotting();

    worker.crashAfter(700);
    worker.start("tasks.max", "3").crashAfter(1900);

    assertEveryRowOnce(drain(worker.start("tasks.max", "1")));
    assertThat(error.strikes()).isEqualTo(2);
    assertThat(drain(worker.start())).hasSize(ROWS);
  }

  @Test
  void outlivesItsVersionWithEveryKeyInOrder() {
    createFilled(TABLE);
    db.partitionReadsInto(2);
    TestWorker worker = snapshotting("tasks.max", "2");
    worker.crashAfter(900);
    db.write(updates(ROWS, "new"));
    db.expireVersions();

    worker.start().until(() -> worker.records().size() == 2 * ROWS);
    List<Struct> changes = drain(worker);

    List<Struct> rows = changes.stream().filter(change -> change.get("op").equals("r")).toList();
    assertEveryRowOnce(rows);
    assertThat(column(rows.subList(900, ROWS), "a")).containsOnly("new");
    assertThat(changes).hasSize(2 * ROWS);
    assertEachKeyInOrder(changes);
  }

  @Test
  void dataBoostServesEveryRow() {
    createFilled(TABLE);
    db.partitionReadsInto(3);

    TestWorker worker = snapshotting("snapshot.data.boost", "true");

    assertEveryRowOnce(drain(worker.until(() -> worker.records().size() == ROWS)));
    // The exception is the read that sorts the keys at which the table is cut.
    assertThat(db.calls(Call.Kind.READ)).filteredOn(call -> !call.dataBoost()).hasSize(1);
  }

  @Test
  void aDataBoostRangeThatOutlivesItsVersionIsCutSmaller() {
    createFilled(TABLE);
    db.partitionReadsInto(1);
    Fault slow = db.inject(Fault.hang().on(Call.Kind.READ).afterRows(10));
    TestWorker worker =
        snapshotting("snapshot.data.boost", "true").until(() -> slow.strikes() == 1);

    db.partitionReadsInto(4);
    db.write(update(0, "new"));
    db.expireVersions();
    db.lift(slow);

    assertEveryRowOnce(
        worker.until(() -> worker.records().size() == ROWS + 1).changes().subList(1, ROWS + 1));
    assertThat(worker.progress()).anyMatch(progress -> progress.getInt64("snapshot_ranges") == 4);
  }

  @Test
  void aTableAddedToTheStreamCanBeSnapshottedLaterAndOnlyOncePerRequest() {
    create(TABLE, OTHER, "CREATE CHANGE STREAM changes FOR t");
    db.write(insert(1, "1", "y"), Write.insert("other").set("id", 1).set("a", "old"));
    TestWorker worker = worker();
    drain(worker);
    worker.close();
    db.ddl("ALTER CHANGE STREAM changes SET FOR t, other");
    db.write(update(1, "2"));

    worker.start("snapshot.request.tables", "other").until(() -> worker.records().size() == 3);
    db.write(Write.update("other").set("id", 1).set("a", "new"));
    drain(worker.start("tasks.max", "2"));
    worker.start("snapshot.request.id", "again").until(() -> worker.records().size() == 5);

    assertThat(briefly(worker))
        .containsExactly(
            "c t {id=1, a=1, b=y}",
            "u t {id=1, a=2, b=y}",
            "r other {id=1, a=old}",
            "u other {id=1, a=new}",
            "r other {id=1, a=new}");
    assertEachKeyInOrder(worker.changes());
  }

  @Test
  void aRequestReplacesWhatIsLeftOfTheTablesEarlierSnapshot() {
    createFilled(TABLE);
    TestWorker worker = snapshotting();
    worker.crashAfter(700);

    List<Struct> rows = drain(worker.start("snapshot.request.tables", "t"));

    assertEveryRowOnce(rows.subList(700, rows.size()));
    assertEachKeyInOrder(rows);
  }

  @Test
  void aTableDroppedDuringTheSnapshotDoesNotHoldUpTheStream() {
    createFilled(TABLE);
    TestWorker worker = snapshotting();
    worker.crashAfter(10);
    db.ddl("DROP TABLE t", OTHER);
    db.write(Write.insert("other").set("id", 1));
    db.expireVersions();

    worker.start().until(() -> worker.records().size() == 11);
    db.write(Write.insert("other").set("id", 2));

    assertThat(briefly(worker)).hasSize(12).endsWith("c other {id=2, a=null}");
  }

  @Test
  void aTableThatMayNotBeReadStopsTheTask() {
    create(
        TABLE,
        "CREATE CHANGE STREAM changes FOR t",
        "CREATE ROLE reader",
        "GRANT SELECT ON CHANGE STREAM changes TO ROLE reader",
        "GRANT EXECUTE ON TABLE FUNCTION READ_changes TO ROLE reader",
        "GRANT ROLE spanner_info_reader TO ROLE reader");

    assertThat(snapshotting("spanner.database.role", "reader").failure())
        .hasMessageContainingAll("table t", "PERMISSION_DENIED");
  }

  private static boolean readsRange(Call call) {
    return call.request() instanceof ReadRequest read
        && read.getPartitionToken().isEmpty()
        && read.getKeySet().getRangesCount() == 1;
  }

  private void createFilled(String table) {
    create(table, STREAM);
    db.write(inserts(ROWS, "old", "y"));
  }

  private TestWorker snapshotting(String... more) {
    List<String> settings =
        new ArrayList<>(List.of("snapshot.mode", "initial", "start.timestamp", ""));
    settings.addAll(List.of(more));
    return worker(settings.toArray(String[]::new));
  }

  private static void assertEveryRowOnce(List<Struct> rows) {
    assertThat(rows).allMatch(row -> row.get("op").equals("r"));
    assertThat(column(rows, "id").stream().sorted().toList())
        .isEqualTo(LongStream.range(0, ROWS).boxed().toList());
  }
}
