package dev.spanline.sandbox.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Dialect;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpannerEmulatorIT {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "GOOGLE_STANDARD_SQL | CREATE TABLE t (id INT64, ok BOOL) PRIMARY KEY (id)",
        "POSTGRESQL | CREATE TABLE t (id bigint PRIMARY KEY, ok boolean)"
      })
  void servesADatabaseOfEitherDialect(Dialect dialect, String ddl) {
    try (TestDatabase database = SpannerEmulator.shared().createDatabase(dialect, ddl)) {
      database.dml("INSERT INTO t (id, ok) VALUES (7, true)");

      assertThat(database.query("SELECT id, ok FROM t"))
          .containsExactly(Map.of("id", "7", "ok", true));
      assertThat(database.tables()).containsExactly("t");
    }
  }
}
