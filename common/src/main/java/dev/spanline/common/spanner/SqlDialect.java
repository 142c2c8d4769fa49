package dev.spanline.common.spanner;

import static java.util.stream.Collectors.joining;

import com.google.cloud.spanner.Dialect;
import java.util.Arrays;

/** The spellings that differ between Spanner's two dialects. */
public enum SqlDialect {
  GOOGLE_SQL,
  POSTGRESQL;

  public static SqlDialect of(Dialect dialect) {
    return dialect == Dialect.POSTGRESQL ? POSTGRESQL : GOOGLE_SQL;
  }

  public boolean isPostgres() {
    return this == POSTGRESQL;
  }

  public String quote(String name) {
    return isPostgres()
        ? '"' + name.replace("\"", "\"\"") + '"'
        : '`' + name.replace("\\", "\\\\").replace("`", "\\`") + '`';
  }

  /** Quotes {@code t} or {@code s.t}. */
  public String table(String name) {
    return Arrays.stream(name.split("\\.", 2)).map(this::quote).collect(joining("."));
  }

  /** The placeholder that the binding {@code p<number>} fills. */
  public String parameter(int number) {
    return (isPostgres() ? "$" : "@p") + number;
  }

  public String integerType() {
    return isPostgres() ? "bigint" : "INT64";
  }

  public String textType() {
    return isPostgres() ? "character varying(2621440)" : "STRING(MAX)";
  }
}
