package dev.spanline.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import dev.spanline.sandbox.spanner.scripted.Write;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every name that Spanner allows is published, or refused with a remedy. */
class NamesTest extends ScriptedTest {
  private static final String AVRO = "io.confluent.connect.avro.AvroConverter";
  private static final String PEOPLE =
      "CREATE TABLE people (id bigint PRIMARY KEY, \"first name\" text, other text)";

  @Test
  void topicsGetLegalNamesAndKeepThoseThatAre() {
    String longName = "s".repeat(128) + "." + "t".repeat(127);
    List<String> tables =
        List.of("my table", "größe", "my-table", "1st", longName + "a", longName + "b");
    createPostgres("CREATE SCHEMA " + "s".repeat(128));
    tables.forEach(this::addRowToNewTable);

    TestWorker worker = worker();

    assertThat(drain(worker))
        .map(change -> TestWorker.source(change).get("table"))
        .isEqualTo(tables);
    assertThat(worker.records())
        .map(SourceRecord::topic)
        .startsWith("db.my_table", "db.gr__e", "db.my-table", "db.1st")
        .doesNotHaveDuplicates()
        .allMatch(topic -> topic.length() <= 249);
  }

  @ParameterizedTest
  @CsvSource({"my table, my_table, my table", "n.t, n_t, n[.]t", "a$b, a_b, a[$]b"})
  void tablesWhoseTopicsCollideAreRefusedAndTheRemedyWorks(String one, String other, String entry) {
    createPostgres("CREATE SCHEMA n");
    addRowToNewTable(other);
    TestWorker worker = worker();
    drain(worker);
    addRowToNewTable(one);

    assertThat(worker.failure())
        .hasMessageContainingAll(one, other, "'" + entry + "'", "table.exclude.list");
    assertThat(worker.start().failure()).hasMessageContainingAll(one, other);
    assertThat(problems().get("table.exclude.list")).contains(one, other);

    db.write(Write.insert(other).set("id", 2));
    assertThat(briefly(worker.start("table.exclude.list", entry)))
        .containsExactly("c " + other + " {id=1}", "c " + other + " {id=2}");
  }

  @Test
  void adjustedFieldsKeepTheirColumnsNamesAndRaiseTheFormat() {
    createPostgres(PEOPLE);
    db.write(Write.insert("people").set("id", 1).set("first name", "Ada"));
    db.write(Write.update("people").set("id", 1).set("other", "b"));
    addRowToNewTable("plain");

    List<Struct> changes =
        drain(worker("field.name.adjustment.mode", "avro", "row.mode", "as_captured"));

    assertThat(TestWorker.brief(changes.get(1)))
        .isEqualTo("u people {id=1, first_name=null, other=b} unchanged=[first_name]");
    assertThat(changes.get(1).getArray("before_missing")).containsExactly("first_name");
    assertThat(changes.get(0).getStruct("after").schema().field("first_name").schema().parameters())
        .containsEntry("spanline.name", "first name");
    assertThat(changes)
        .map(change -> TestWorker.source(change).get("spanline_format"))
        .containsExactly(2, 2, 1);
    assertThat(briefly(worker("field.name.adjustment.mode", "avro")))
        .contains("u people {id=1, first_name=Ada, other=b}");
  }

  @Test
  void aNameThatAvroRefusesIsExplainedUnlessTheConverterCopes() {
    createPostgres(PEOPLE);
    db.write(Write.insert("people").set("id", 1));
    String[] explanation = {"\"people\"", "\"first name\"", "field.name.adjustment.mode=avro"};

    assertThat(problems("value.converter", AVRO).get("field.name.adjustment.mode"))
        .contains(explanation);
    assertThat(worker("value.converter", AVRO).failure()).hasMessageContainingAll(explanation);
    assertThat(problems("value.converter", AVRO, "column.exclude.list", "first name")).isEmpty();
    assertThat(
            drain(worker("value.converter", AVRO, "value.converter.scrub.invalid.names", "true")))
        .hasSize(1);
    try (CapturedLog log = new CapturedLog()) {
      assertThat(briefly(worker())).containsExactly("c people {id=1, first name=null, other=null}");
      assertThat(log.text()).contains(explanation);
    }
  }

  @Test
  void aStreamIsFoundInAnyCaseAndKeepsItsOffsets() {
    create(TABLE, STREAM);
    db.write(insert(1, "x", "y"));
    TestWorker worker = worker();
    drain(worker);
    db.write(insert(2, "x", "y"));

    assertThat(problems("spanner.change.stream", " CHANGES ")).isEmpty();
    List<Struct> changes = drain(worker.start("spanner.change.stream", "Changes"));

    assertThat(column(changes, "id")).containsExactly(1L, 2L);
    assertThat(TestWorker.source(changes.get(1)).get("change_stream_name")).isEqualTo("changes");
  }

  private void createPostgres(String ddl) {
    create(Dialect.POSTGRESQL, Duration.ZERO, STREAM, ddl);
  }

  private void addRowToNewTable(String table) {
    db.ddl("CREATE TABLE \"%s\" (id bigint PRIMARY KEY)".formatted(table.replace(".", "\".\"")));
    db.write(Write.insert(table).set("id", 1));
  }
}
