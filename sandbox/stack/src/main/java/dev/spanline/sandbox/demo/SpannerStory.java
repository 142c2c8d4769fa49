package dev.spanline.sandbox.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.spanline.sandbox.demo.AccountEvents.Event;
import dev.spanline.sandbox.spanner.TestDatabase;
import dev.spanline.sandbox.stack.Topics;
import java.util.List;

/** Datastream to Spanner, in any order, with shadow tables in either place. */
public final class SpannerStory {
  private static final String ACCOUNTS =
      """
      id | owner   | balance
      1  | Acme    | 99.95
      4  | Initech | 30
      """;
  private static final String SHADOW_ROWS =
      """
      id | log_file         | log_position
      1  | mysql-bin.000001 | 600
      2  | mysql-bin.000001 | 500
      3  | mysql-bin.000001 | 700
      4  | mysql-bin.000001 | 700
      """;

  private final Samples samples;
  private final Topics topics;
  private final Narrator narrator;

  public SpannerStory(Samples samples, Narrator narrator) {
    this.samples = samples;
    this.topics = samples.environment.topics();
    this.narrator = narrator;
  }

  public void tell() {
    publish();

    narrator.step("The newest event of each row wins, with shadow tables beside the data");
    expectApplied("spanner-sink", samples.target, samples.target);
    expectTables(samples.target, "accounts", "shadow_accounts");

    narrator.step("The same, with shadow tables in a separate database");
    expectApplied("spanner-sink-separate-shadow", samples.targetWithoutShadows, samples.shadows);
    expectTables(samples.targetWithoutShadows, "accounts");
    expectTables(samples.shadows, "shadow_accounts");
  }

  private void publish() {
    narrator.step("Datastream's files arrive in a bucket, shuffled, and with each event twice");
    List<List<String>> history = AccountEvents.HISTORY.stream().map(SpannerStory::cells).toList();
    narrator.say(
        "What happened in MySQL:\n"
            + new TextTable(List.of("position", "change", "id", "owner", "balance"), history)
                .toString()
                .indent(2));
    narrator.say(
        "Order of arrival: "
            + AccountEvents.delivered().stream()
                .map(event -> Integer.toString(event.position()))
                .collect(joining(" ")));
    List<Event> events = AccountEvents.delivered();
    int half = events.size() / 2;
    upload("09/01/on-time.jsonl", events.subList(0, half), half);
    upload("09/00/late.jsonl", events.subList(half, events.size()), events.size());
  }

  private void upload(String file, List<Event> events, int published) {
    String name = "bank/bank_accounts/2026/03/14/" + file;
    samples
        .environment
        .storage()
        .put(
            Samples.BUCKET,
            name,
            events.stream().map(Event::json).collect(joining("\n")).getBytes(UTF_8));
    narrator.expect(
        "Events in Kafka after gs://" + Samples.BUCKET + "/" + name,
        () -> topics.read(Samples.EVENTS_TOPIC).size(),
        published);
  }

  private void expectApplied(String connector, TestDatabase target, TestDatabase shadows) {
    // First, so that no late repeat can spoil the rows after they were checked.
    narrator.expect(
        "Every event is consumed",
        () -> {
          samples.requireHealthy();
          return topics.isDrainedBy(connector, Samples.EVENTS_TOPIC);
        },
        true);
    expectRows(target, "accounts", ACCOUNTS);
    expectRows(shadows, "shadow_accounts", SHADOW_ROWS);
  }

  private void expectRows(TestDatabase database, String table, String expected) {
    narrator.expectTable(
        "Table " + table + " in database " + database.name(),
        () -> database.query("SELECT * FROM " + table + " ORDER BY id"),
        expected);
  }

  private void expectTables(TestDatabase database, String... tables) {
    narrator.expect("Tables in database " + database.name(), database::tables, List.of(tables));
  }

  private static List<String> cells(Event event) {
    return List.of(
        Integer.toString(event.position()),
        event.change(),
        Integer.toString(event.id()),
        event.owner(),
        event.balance());
  }
}
