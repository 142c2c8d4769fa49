package dev.spanline.it.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Mutation;
import dev.spanline.datastream.file.EventFiles;
import dev.spanline.it.TestEnvironment;
import dev.spanline.sandbox.spanner.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every recording, in three orders, through a sink of each shadow placement. */
class RecordedCasesIT {
  /** A case mostly waits for offsets to be committed, so several run at once. */
  private static final int CASES_AT_ONCE = 4;

  private static final long SEED = 20240208;

  @TestFactory
  List<DynamicTest> givesTheRecordedRowsInAnyOrder() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(CASES_AT_ONCE);
    for (RecordedCase recorded : RecordedCase.all()) {
      Future<Void> outcome = threads.submit(() -> run(recorded));
      tests.add(dynamicTest(recorded.name(), outcome::get));
    }
    threads.shutdown();
    assertThat(tests).hasSizeGreaterThanOrEqualTo(14);
    return tests;
  }

  private static Void run(RecordedCase recorded) throws IOException {
    try (Sink beside = new Sink(database(recorded), Sink.newTopic(1));
        Sink apart = new Sink(database(recorded), beside.topic)) {
      List<String> dataTables = apart.target.tables();
      List<Sink> sinks = List.of(beside, apart.withShadowDatabase());
      // In small batches most events are ordered by the shadow rows, and some by their batch.
      sinks.forEach(sink -> sink.with("batch.max.events", "2").with(recorded.settings()));
      sinks.forEach(sink -> sink.withDeadLetters().start());

      loadInOrder(recorded, sinks);
      assertThat(beside.target.tables()).anyMatch(table -> table.startsWith("shadow_"));
      assertThat(apart.target.tables()).isEqualTo(dataTables);
      assertThat(apart.shadow().tables()).isNotEmpty().allMatch(name -> name.startsWith("shadow_"));

      List<String> events = new ArrayList<>();
      for (Path file : recorded.files()) {
        EventFiles.read(file, event -> events.add(event.value()), Assertions::fail);
      }
      Collections.reverse(events);
      startAgain(recorded, sinks, events, "reversed");
      events.addAll(List.copyOf(events));
      Collections.shuffle(events, new Random(SEED));
      startAgain(recorded, sinks, events, "shuffled with repeats");

      int rejected = recorded.expected().path("rejected").asInt(0);
      for (Sink sink : sinks) {
        assertThat(sink.deadLetters().stream().map(Sink.DeadLetter::value).distinct())
            .hasSize(rejected);
      }
    }
    return null;
  }

  private static TestDatabase database(RecordedCase recorded) throws IOException {
    return TestEnvironment.get().spanner().createDatabase(recorded.ddl());
  }

  private static void loadInOrder(RecordedCase recorded, List<Sink> sinks) {
    List<Path> files = recorded.files();
    int loaded = 0;
    for (JsonNode checkpoint : recorded.expected().path("checkpoints")) {
      int end = files.indexOf(recorded.folder().resolve(checkpoint.path("after").asText())) + 1;
      Sink.load(sinks.get(0).topic, files.subList(loaded, end));
      assertRows(recorded, sinks, checkpoint, "after file " + end);
      loaded = end;
    }
    Sink.load(sinks.get(0).topic, files.subList(loaded, files.size()));
    assertRows(recorded, sinks, recorded.expected(), "in order");
  }

  private static void startAgain(
      RecordedCase recorded, List<Sink> sinks, List<String> events, String order) {
    sinks.stream()
        .flatMap(sink -> Stream.of(sink.target, sink.shadow()))
        .distinct()
        .forEach(RecordedCasesIT::empty);
    sinks.get(0).send(events);
    assertRows(recorded, sinks, recorded.expected(), order);
  }

  /** By name, which puts the one interleaved child of the recordings before its parent. */
  private static void empty(TestDatabase database) {
    database.write(
        database.tables().stream().map(table -> Mutation.delete(table, KeySet.all())).toList());
  }

  private static void assertRows(
      RecordedCase recorded, List<Sink> sinks, JsonNode state, String moment) {
    for (Sink sink : sinks) {
      sink.awaitDrained();
      String placement = sink.shadow() == sink.target ? "one database" : "two databases";
      recorded.assertRows(sink.target, state.path("tables"), moment + ", " + placement);
    }
  }
}
