package dev.spanline.sink;

import static dev.spanline.sink.StoredShadows.SAMPLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.sink.StoredShadows.Sample;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@link StoredShadows}, written and read by a running task. */
class StoredShadowsIT {
  @Test
  void eachKindOfSourceGetsTheSameTableAndRow() {
    try (Databases databases = target();
        RunningTask task = databases.start()) {
      task.apply(SAMPLES.stream().flatMap(one -> one.events().stream()).toArray(String[]::new));

      for (Sample sample : SAMPLES) {
        assertThat(columns(databases, sample)).isEqualTo(sample.columns());
        assertThat(withoutPlaceInKafka(row(databases, sample)))
            .isEqualTo(withoutPlaceInKafka(sample.rowToday()));
      }
    }
  }

  @Test
  void storedTablesAreUsedAsTheyAreAndTheirRowsKeepOlderEventsOut() {
    try (Databases databases = target();
        RunningTask task = databases.start("shadow.tables.create", "false")) {
      databases.shadows().ddl(SAMPLES.stream().map(StoredShadowsIT::create).toArray(String[]::new));
      databases.shadows().ddl(create(SAMPLES.get(5)).replace("shadow_f", "shadow_g"));
      for (Sample sample : SAMPLES) {
        String names = sample.columns().replaceAll(" [^,]+", "");
        databases
            .shadows()
            .dml(
                "INSERT INTO shadow_%s (%s) VALUES (%s)"
                    .formatted(sample.table(), names, sample.row()));
      }
      task.apply(SAMPLES.stream().map(Sample::older).toArray(String[]::new));

      assertThat(task.deadLetters()).isEmpty();
      assertThat(task.metric("stale-events-total")).isEqualTo(SAMPLES.size());
    }
  }

  private static Databases target() {
    Stream<String> tables =
        SAMPLES.stream()
            .map(Sample::table)
            .map(
                "CREATE TABLE %s (id INT64 NOT NULL, v STRING(9), w INT64) PRIMARY KEY (id)"
                    ::formatted);
    String child =
        "CREATE TABLE g (id INT64 NOT NULL) PRIMARY KEY (id), INTERLEAVE IN PARENT f ON DELETE CASCADE";
    return Databases.googleSql(
        true, Stream.concat(tables, Stream.of(child)).toArray(String[]::new));
  }

  private static String create(Sample sample) {
    return "CREATE TABLE shadow_%s (%s) PRIMARY KEY (id)"
        .formatted(sample.table(), sample.columns());
  }

  private static String columns(Databases databases, Sample sample) {
    return String.join(
        ",",
        databases.shadowRows(
            "SELECT CONCAT(column_name, ' ', spanner_type, IF(is_nullable = 'NO', ' NOT NULL', ''))"
                + " AS c FROM information_schema.columns WHERE table_name = 'shadow_"
                + sample.table()
                + "' ORDER BY ordinal_position"));
  }

  private static String row(Databases databases, Sample sample) {
    return StoredShadows.literals(
        databases.shadows().query("SELECT * FROM shadow_" + sample.table()).get(0).values());
  }

  private static String withoutPlaceInKafka(String row) {
    return row.replaceAll("(?<=[';])(2(\\|[^|]*){8})\\|-?\\d+\\|\\d+", "$1");
  }
}
