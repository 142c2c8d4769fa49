package dev.spanline.it.migration;

import static dev.spanline.it.migration.Family.BITS;
import static dev.spanline.it.migration.Family.BYTES;
import static dev.spanline.it.migration.Family.DATE;
import static dev.spanline.it.migration.Family.DOUBLE;
import static dev.spanline.it.migration.Family.FLOAT;
import static dev.spanline.it.migration.Family.INSTANT;
import static dev.spanline.it.migration.Family.JSON;
import static dev.spanline.it.migration.Family.NUMBER;
import static dev.spanline.it.migration.Family.TEXT;
import static dev.spanline.it.migration.Family.TIME;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A column type, with its edge values as SQL.
 *
 * @param read how the checker selects a column, for which %s stands
 * @param awkward whether Debezium or a copy cannot carry some of the values
 */
record SqlType(String ddl, Family family, String read, List<String> values, boolean awkward) {
  static final SqlType INT = of("int", NUMBER, "-2147483648|0|2147483647");

  private static final String TEXTS = "''|'Zoë ''q'' \"😀\"'|' padded '|'NULL'";
  private static final String JSONS =
      "'{\"b\": [1, 2.5, null], \"a\": \"é\"}'|'[]'|'\"text\"'|'9007199254740993'";
  private static final String DATES = "'1000-01-01'|'1969-12-31'|'2024-02-29'|'9999-12-31'";
  private static final String MOMENTS =
      "'1000-01-01 00:00:00'|'1969-12-31 23:59:59.999999'|'9999-12-31 23:59:59.999999'";
  private static final String WIDE =
      "-" + "9".repeat(35) + "." + "9".repeat(30) + "|0." + "0".repeat(29) + "1";

  private static final List<SqlType> COMMON =
      List.of(
          INT,
          of("smallint", NUMBER, "-32768|32767"),
          of("bigint", NUMBER, "-9223372036854775808|9223372036854775807|9007199254740993"),
          of("decimal(12,2)", NUMBER, "-9999999999.99|0|0.10"),
          of("decimal(38,9)", NUMBER, "9".repeat(29) + ".999999999|-0.000000001"),
          of("decimal(65,30)", NUMBER, WIDE),
          of("double precision", DOUBLE, "1.7976931348623157e308|-2.2250738585072014e-308|0.1"),
          of("char(20)", TEXT, TEXTS),
          of("varchar(20)", TEXT, TEXTS),
          of("date", DATE, DATES),
          of("time(6)", TIME, "'00:00:00'|'23:59:59.999999'|'08:15:30.05'"));

  private static final List<SqlType> BINLOG =
      List.of(
          of("tinyint", NUMBER, "-128|127"),
          of("tinyint unsigned", NUMBER, "0|255"),
          of("smallint unsigned", NUMBER, "65535"),
          of("mediumint", NUMBER, "-8388608|8388607"),
          of("mediumint unsigned", NUMBER, "16777215"),
          of("int unsigned", NUMBER, "4294967295"),
          of("bigint unsigned", NUMBER, "0|9223372036854775808|18446744073709551615"),
          of("tinyint(1)", NUMBER, "0|1|7"),
          of("float", FLOAT, "0.1|-3.40282e38|1.5e-30").readAs("%s * 1e0"),
          of("bit(1)", NUMBER, "0|1").readAs("%s + 0"),
          of("bit(9)", BITS, "1|341|256").readAs("%s + 0"),
          of("bit(64)", BITS, "258|18446744073709551615").readAs("CAST(%s AS UNSIGNED)"),
          of("mediumtext", TEXT, TEXTS + "|REPEAT('x', 9000)"),
          of("varchar(9) CHARACTER SET latin1", TEXT, "'Zoë'"),
          of("enum('low','high')", TEXT, "'low'|'high'"),
          of("set('a','b','c')", TEXT, "''|'a,c'"),
          of("binary(4)", BYTES, "x'00FF0001'|x'01'").readAs("HEX(%s)"),
          of("varbinary(9)", BYTES, "x''|x'00FF00'").readAs("HEX(%s)"),
          of("blob", BYTES, "x''|REPEAT(x'00FF', 4000)").readAs("HEX(%s)"),
          of("json", JSON, JSONS),
          of("year", NUMBER, "1901|2155").readAs("%s + 0"),
          of("datetime", INSTANT, "'1000-01-01 00:00:00'|'2024-02-29 12:00:01'"),
          of("datetime(6)", INSTANT, MOMENTS),
          of("timestamp(6) NULL", INSTANT, "'1970-01-01 00:00:01'|'2038-01-19 03:14:07.999999'"),
          of("float", FLOAT, "1.2345678").readAs("%s * 1e0").asAwkward(),
          of("time", TIME, "'-838:59:59'|'838:59:59'").asAwkward(),
          of("date", DATE, "'0000-00-00'").asAwkward());

  private static final List<SqlType> POSTGRES =
      List.of(
          of("boolean", NUMBER, "true|false"),
          of("numeric", NUMBER, WIDE + "|1.50"),
          of("real", FLOAT, "1.2345678|-3.4028235e38|'NaN'"),
          of("bit(10)", BITS, "B'1000000001'|B'0000000001'").readAs("%s::int"),
          of(
              "text",
              TEXT,
              TEXTS + "|(SELECT string_agg(md5(g::text), '') FROM generate_series(1, 300) g)"),
          of("mood", TEXT, "'low'|'high'"),
          of("uuid", TEXT, "'01234567-89ab-cdef-0123-456789abcdef'"),
          of("inet", TEXT, "'10.0.0.1/8'"),
          of("xml", TEXT, "'<a>é</a>'"),
          of("int4range", TEXT, "'[1,5)'"),
          of("bytea", BYTES, "''|'\\x00ff00'").readAs("encode(%s, 'hex')"),
          of("json", JSON, JSONS),
          of("jsonb", JSON, JSONS),
          of("date", DATE, "'infinity'|'-infinity'|'0001-01-01'"),
          of("timestamp(3)", INSTANT, "'infinity'|'-infinity'|'2024-02-29 12:00:00.123'"),
          of("timestamp", INSTANT, MOMENTS + "|'infinity'|'-infinity'"),
          of(
              "timestamptz",
              INSTANT,
              "'2024-02-29 12:00:00.5+05:30'|'1969-12-31 23:59:59Z'|'infinity'|'-infinity'"),
          of("int[]", NUMBER, "'{1,-2}'|'{7}'"),
          of("text[]", TEXT, "'{a,b}'"),
          of("numeric(9,2)", NUMBER, "'NaN'").asAwkward(),
          of("date", DATE, "'0044-03-15 BC'").asAwkward());

  static List<SqlType> of(Server.Product product) {
    return Stream.concat(
            COMMON.stream(), (product == Server.Product.POSTGRES ? POSTGRES : BINLOG).stream())
        .toList();
  }

  static SqlType of(String ddl, Family family, String values) {
    return new SqlType(ddl, family, "%s", List.of(values.split("\\|")), false);
  }

  String any(Random random) {
    return random.nextInt(6) == 0 ? "NULL" : values.get(random.nextInt(values.size()));
  }

  private SqlType readAs(String expression) {
    return new SqlType(ddl, family, expression, values, awkward);
  }

  private SqlType asAwkward() {
    return new SqlType(ddl, family, read, values, true);
  }
}
