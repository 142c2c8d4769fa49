package dev.spanline.sink.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import com.google.cloud.spanner.Options.RpcPriority;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.InformationSchema;
import dev.spanline.common.spanner.InformationSchema.IndexColumnRow;
import dev.spanline.common.spanner.Link;
import dev.spanline.common.spanner.SchemaReader;
import dev.spanline.common.spanner.Table;
import dev.spanline.sandbox.spanner.SpannerEmulator;
import dev.spanline.sandbox.spanner.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CatalogIT {
  @Test
  void readsKeysLinksAndIndexesFromTheEmulator() {
    try (TestDatabase database =
        SpannerEmulator.shared()
            .createDatabase(
                "CREATE SCHEMA s",
                "CREATE TABLE p (a INT64, b STRING(5), u INT64) PRIMARY KEY (b DESC, a)",
                "CREATE INDEX by_u ON p (u)",
                "CREATE TABLE s.p (a INT64, g INT64 AS (a + 1) STORED) PRIMARY KEY (a)",
                "CREATE TABLE s.c (a INT64, n INT64 NOT NULL DEFAULT (1)) PRIMARY KEY (a, n),"
                    + " INTERLEAVE IN PARENT s.p ON DELETE CASCADE",
                "CREATE TABLE f (x INT64, y STRING(5), FOREIGN KEY (y, x) REFERENCES p (b, a)) PRIMARY KEY (x)",
                "CREATE VIEW v SQL SECURITY INVOKER AS SELECT 1 AS one")) {
      InformationSchema schema = reader(database).readAll();
      Catalog catalog = schema.toCatalog();
      Table p = catalog.table("P");
      Table c = catalog.table("s.c");
      Table f = catalog.table("f");

      assertThat(catalog.tables()).map(Table::name).containsExactly("f", "p", "s.c", "s.p");
      assertThat(p.key()).map(Column::name).containsExactly("b", "a");
      assertThat(p.key()).map(p::isDescending).containsExactly(true, false);
      assertThat(p.indexCells()).isEqualTo(2);
      assertThat(catalog.table("s.p").column("g").generated()).isTrue();
      assertThat(c.column("n"))
          .extracting(Column::nullable, Column::generated)
          .containsExactly(false, false);
      assertThat(catalog.parentsOf(c))
          .containsExactly(new Link(c, List.of(c.column("a")), catalog.table("s.p"), true, true));
      assertThat(catalog.childrenOf(p))
          .containsExactly(new Link(f, List.of(f.column("y"), f.column("x")), p, false, false));
      assertThat(reader(database).readAll()).isEqualTo(schema);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReadOfSomeTablesGivesTheColumnsAndKeysOfAWholeRead(Dialect dialect) {
    String table =
        dialect == Dialect.POSTGRESQL
            ? "CREATE TABLE %s (a bigint, b varchar(5), u bigint, PRIMARY KEY (b, a))"
            : "CREATE TABLE %s (a INT64 NOT NULL, b STRING(5), u INT64) PRIMARY KEY (b DESC, a)";
    String mixedCase = dialect == Dialect.POSTGRESQL ? "\"Mixed\"" : "Mixed";
    try (TestDatabase database =
        SpannerEmulator.shared()
            .createDatabase(
                dialect,
                "CREATE SCHEMA s",
                table.formatted(mixedCase),
                table.formatted("s.t"),
                table.formatted("other"),
                "CREATE INDEX by_u ON " + mixedCase + " (u, a)")) {
      InformationSchema whole = reader(database).readAll().without("other"::equals);
      InformationSchema some =
          reader(database).readTables(List.of("MIXED", "s.t", "absent", "it's"));

      assertThat(some.tableNames()).containsExactlyInAnyOrder("Mixed", "s.t");
      assertThat(reader(database).readQualifiedNames()).containsExactly("s.t");
      assertThat(some.columns()).hasSize(6).isEqualTo(whole.columns());
      assertThat(some.indexColumns())
          .hasSize(4)
          .containsExactlyInAnyOrderElementsOf(
              whole.indexColumns().stream().filter(IndexColumnRow::primary).toList());
    }
  }

  @Test
  void namesThatDifferOnlyInCaseMustBeSpelledExactly() {
    Table lower = Schemas.table("ab", List.of());
    Catalog catalog =
        new Catalog(Dialect.POSTGRESQL, List.of(lower, Schemas.table("AB", List.of())), List.of());

    assertThat(catalog.table("ab")).isSameAs(lower);
    assertThat(catalog.table("Ab")).isNull();
  }

  private static SchemaReader reader(TestDatabase database) {
    return new SchemaReader(database.client(), RpcPriority.HIGH);
  }
}
