package dev.spanline.it.migration;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import dev.spanline.it.migration.Migration.Copy;
import dev.spanline.it.migration.Migration.Output;
import dev.spanline.it.migration.Server.Product;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A migration with Debezium, with the samples as they are shipped. */
class FiveStepsIT {
  @Test
  void mariaDb() throws IOException {
    migrate(Product.MARIADB);
  }

  @Test
  @Tag("long")
  void mySql() throws IOException {
    migrate(Product.MYSQL);
  }

  @Test
  void checkNamesWhatDoesNotFit() throws IOException {
    try (Server server = Product.POSTGRES.start(true);
        Migration migration =
            new Migration(Product.POSTGRES, server, Dialect.GOOGLE_STANDARD_SQL)) {
      server.execute(
          "CREATE TABLE t (id int PRIMARY KEY, name varchar(20), wide numeric, n int, v real[], shape circle)");
      migration.target.ddl(
          "CREATE TABLE t (id INT64, other INT64, name STRING(9), wide NUMERIC, n INT64 NOT NULL) PRIMARY KEY (other, id)");
      migration.spanner.settings().remove("target.columns.add");
      migration.bigQuery.settings().put("write.mode", "everything");

      Output found = migration.check();

      assertThat(found.exit()).as(found.text()).isOne();
      assertThat(found.text())
          .contains(
              "t.name is STRING(9), which is shorter",
              "t.wide is NUMERIC, which cannot hold every numeric",
              "t.n is INT64, which may not be NULL",
              "shop.t.v: Table t has no such column",
              "shop.t.v: If an update leaves a large value",
              "shop.t.shape: Debezium leaves out",
              "that of table t is [other, id]",
              "Correct write.mode.");

      migration.debezium.put("database.user", "nobody");
      assertThat(migration.check().text()).contains("cannot be read", "nobody");
    }
  }

  private static void migrate(Product product) throws IOException {
    try (Server server = product.start(true);
        Migration migration = new Migration(product, server, Dialect.GOOGLE_STANDARD_SQL)) {
      server.execute(
          "CREATE TABLE users (id bigint unsigned PRIMARY KEY, name varchar(20) DEFAULT 'anon')",
          "INSERT INTO users VALUES (1, 'Ann'), (2, NULL), (18446744073709551615, 'Cy')");
      Output checked = migration.check();
      assertThat(checked.exit()).as(checked.text()).isZero();

      migration.deploy();
      migration.awaitArrival("users", "name", "Cy");
      server.execute(
          "ALTER TABLE users ADD points int NOT NULL DEFAULT 100",
          "INSERT INTO users VALUES (4, 'Di', 5)");
      migration.awaitArrival("users", "name", "Di");
      server.execute(
          "SET sql_log_bin = 0",
          "DELETE FROM users WHERE id = 2",
          "INSERT INTO users VALUES (5, 'Ed', 6)");

      for (Copy copy : migration.copies()) {
        Output wrong = migration.verify(copy);
        assertThat(wrong.text())
            .contains(
                "different (1) in points", "extra     (2)", "missing   (5)", "Wrong rows: 4.");
        assertThat(migration.verify(copy, "--repair").text()).endsWith("Wrong rows: 0.\n");
      }

      server.execute("UPDATE users SET name = 'Eve' WHERE id IN (1, 5)");
      migration.awaitArrival("users", "name", "Eve");
      for (Copy copy : migration.copies()) {
        assertThat(copy.rows().apply("users"))
            .map(row -> row.get("name") + " " + row.get("points"))
            .containsExactlyInAnyOrder("Eve 100", "Eve 6", "Di 5", "Cy 100");
        assertThat(migration.verify(copy).exit()).isZero();
      }
    }
  }
}
