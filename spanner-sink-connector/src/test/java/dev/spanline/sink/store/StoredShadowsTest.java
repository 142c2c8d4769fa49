package dev.spanline.sink.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import com.google.cloud.spanner.Struct;
import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.StoredShadows;
import dev.spanline.sink.StoredShadows.Sample;
import dev.spanline.sink.catalog.Schemas;
import dev.spanline.sink.event.Decoding;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.order.Effect;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import dev.spanline.sink.order.RowFold;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.ShadowRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@link StoredShadows}, from the events to the mutation and from the stored row back. */
class StoredShadowsTest {
  static List<Sample> samples() {
    return StoredShadows.SAMPLES;
  }

  @Test
  void everyKindOfSourceHasASample() {
    assertThat(samples()).map(StoredShadowsTest::kind).contains(SourceKind.values());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void theSameTableIsCreated(Sample sample) {
    Catalog empty = new Catalog(Dialect.GOOGLE_STANDARD_SQL, List.of(), List.of());

    List<String> ddl =
        new ShadowDdl(empty, Set.of(), "").needed("s", target(sample), layout(sample));

    assertThat(ddl)
        .map(statement -> statement.replace("`", "").replace(", ", ","))
        .containsExactly(
            "CREATE TABLE IF NOT EXISTS s (" + sample.columns() + ") PRIMARY KEY (id)");
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aStoredTableIsRecognisedByItsOwnKindAlone(Sample sample) {
    List<Column> columns = new ArrayList<>();
    for (String definition : sample.columns().split(",")) {
      String[] words = definition.split(" ");
      columns.add(Column.of(words[0], columns.size(), words[1]));
    }
    Table stored = Schemas.table("s", columns, "id");

    assertThat(SourceKind.values())
        .filteredOn(kind -> ShadowLayout.of(kind, target(sample)).describes(stored))
        .containsExactly(kind(sample));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void theSameRowIsWritten(Sample sample) {
    ShadowTable shadow = shadow(sample, true);
    RowKey key = RowKey.of(older(sample));

    Map<String, Value> written = shadow.write(key, fold(sample), false).asMap();

    List<String> cells =
        shadow.columns().stream()
            .map(written::get)
            .map(cell -> cell == null || cell.isNull() ? null : cell.getAsString())
            .toList();
    assertThat(StoredShadows.literals(cells)).isEqualTo(sample.rowToday());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aStoredRowMeansWhatItDidAndKeepsAnOlderEventOut(Sample sample) {
    ShadowRow stored = shadow(sample, true).read(storedRow(sample.row()));

    assertThat(stored)
        .usingRecursiveComparison()
        .ignoringFieldsMatchingRegexes(".*emission.*")
        .isEqualTo(fold(sample));
    assertThat(shadow(sample, true).read(storedRow(sample.rowToday()))).isEqualTo(fold(sample));
    RowChange older = older(sample);
    assertThat(new RowFold(RowKey.of(older), stored).add(older)).isEqualTo(Effect.STALE);
  }

  static List<Sample> samplesWithTemplateColumns() {
    return samples().stream().filter(sample -> sample.columns().contains(",timestamp ")).toList();
  }

  @ParameterizedTest
  @MethodSource("samplesWithTemplateColumns")
  void theTemplatesColumnsAloneGiveThePositionWithoutItsTieBreakers(Sample sample) {
    assertThat(shadow(sample, false).read(storedRow(sample.row())).latest())
        .isEqualTo(fold(sample).latest().withoutTieBreakers());
  }

  private static ShadowRow fold(Sample sample) {
    Decoding decoding = new Decoding(target(sample));
    List<RowChange> changes = sample.events().stream().map(decoding::change).toList();
    RowFold fold = new RowFold(RowKey.of(changes.get(0)), null);
    for (RowChange change : changes) {
      fold.add(change);
      if (change.operation() == Operation.DELETE) {
        fold.clear(change.position());
      }
    }
    return fold.shadow();
  }

  private static Struct storedRow(String literals) {
    Struct.Builder row = Struct.newBuilder();
    // Splits at the commas outside quotes.
    for (String literal : literals.split(",(?=([^']*'[^']*')*[^']*$)")) {
      if (literal.equals("null")) {
        row.add(Value.string(null));
      } else if (literal.startsWith("'")) {
        row.add(Value.string(literal.replace("'", "")));
      } else {
        row.add(Value.int64(Long.parseLong(literal)));
      }
    }
    return row.build();
  }

  private static ShadowTable shadow(Sample sample, boolean extended) {
    return ShadowTable.of("s", target(sample), layout(sample), extended);
  }

  private static ShadowLayout layout(Sample sample) {
    return ShadowLayout.of(kind(sample), target(sample));
  }

  private static SourceKind kind(Sample sample) {
    return older(sample).position().kind();
  }

  private static RowChange older(Sample sample) {
    return new Decoding(target(sample)).change(sample.older());
  }

  private static Table target(Sample sample) {
    return Schemas.table(
        sample.table(),
        List.of(
            Column.of("id", 0, "INT64").with(false, false, false),
            Column.of("v", 1, "STRING(9)"),
            Column.of("w", 2, "INT64")),
        "id");
  }
}
