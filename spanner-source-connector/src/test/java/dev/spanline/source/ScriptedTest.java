package dev.spanline.source;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import dev.spanline.sandbox.spanner.scripted.ScriptedDatabase;
import dev.spanline.sandbox.spanner.scripted.ScriptedSpanner;
import dev.spanline.sandbox.spanner.scripted.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** The base of tests that run tasks against the scripted Spanner server. */
abstract class ScriptedTest {
  static final String TABLE =
      "CREATE TABLE t (id INT64, a STRING(MAX), b STRING(MAX)) PRIMARY KEY (id)";
  static final String STREAM = "CREATE CHANGE STREAM changes FOR ALL";

  private static ScriptedSpanner spanner;

  ScriptedDatabase db;
  private final List<TestWorker> workers = new ArrayList<>();
  private Instant created;

  @BeforeAll
  static void startSpanner() {
    spanner = ScriptedSpanner.start();
  }

  @AfterAll
  static void stopSpanner() {
    spanner.close();
  }

  @AfterEach
  void stopWorkers() {
    workers.forEach(TestWorker::close);
  }

  void create(String... ddl) {
    create(Dialect.GOOGLE_STANDARD_SQL, Duration.ZERO, ddl);
  }

  void create(Dialect dialect, Duration age, String... ddl) {
    db = spanner.createDatabase(dialect, age, ddl);
    created = db.now();
  }

  /** A running worker that reads from the database's creation, unless the settings differ. */
  TestWorker worker(String... settings) {
    TestWorker worker = new TestWorker(db.settings(), "start.timestamp", created.toString());
    workers.add(worker);
    return worker.start(settings);
  }

  /** What validation finds, by key. */
  Map<String, String> problems(String... settings) {
    return new SpannerChangeStreamConnector()
        .validate(TestWorker.settings(db.settings(), settings)).configValues().stream()
            .filter(value -> !value.errorMessages().isEmpty())
            .collect(toMap(ConfigValue::name, value -> String.join(" ", value.errorMessages())));
  }

  /** Everything that has been written so far, once the worker has published it. */
  List<Struct> drain(TestWorker worker) {
    return worker.changesThrough(db.now());
  }

  List<String> briefly(TestWorker worker) {
    return drain(worker).stream().map(TestWorker::brief).toList();
  }

  static Write insert(int id, String a, String b) {
    return Write.insert("t").set("id", id).set("a", a).set("b", b);
  }

  static Write update(int id, String a) {
    return Write.update("t").set("id", id).set("a", a);
  }

  static Write delete(int id) {
    return Write.delete("t").set("id", id);
  }

  /** Rows with the ids from zero. */
  static Write[] inserts(int count, String a, String b) {
    return IntStream.range(0, count).mapToObj(id -> insert(id, a, b)).toArray(Write[]::new);
  }

  static Write[] updates(int count, String a) {
    return IntStream.range(0, count).mapToObj(id -> update(id, a)).toArray(Write[]::new);
  }

  static List<Object> column(List<Struct> changes, String name) {
    return changes.stream().map(change -> TestWorker.after(change).get(name)).toList();
  }

  /** Fails unless each key's positions rise, which also rules out repeats. */
  static void assertEachKeyInOrder(List<Struct> changes) {
    Map<String, String> latest = new HashMap<>();
    for (Struct change : changes) {
      Struct row = change.getStruct(change.get("after") == null ? "before" : "after");
      String key = TestWorker.source(change).get("table") + " " + row.get("id");
      String position = TestWorker.position(change);
      assertThat(position).as(key).isGreaterThan(latest.getOrDefault(key, ""));
      latest.put(key, position);
    }
  }
}
