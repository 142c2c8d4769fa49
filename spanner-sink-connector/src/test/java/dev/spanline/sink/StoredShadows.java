package dev.spanline.sink;

import static dev.spanline.sink.Datastream.mysql;
import static dev.spanline.sink.Datastream.oracle;
import static dev.spanline.sink.Datastream.postgres;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Shadow tables and rows as they have been stored. These texts must never change. */
public final class StoredShadows {
  /**
   * One row of a table {@code (id, v, w)}. Deletes from table f cascade.
   *
   * @param older an event that the row keeps out
   * @param columns the shadow table's definitions
   * @param row the shadow row after the events, as SQL literals
   */
  public record Sample(
      String table, List<String> events, String older, String columns, String row) {
    /** What the events make today. Only Debezium's positions have gone on to format 2. */
    public String rowToday() {
      return IN_FORMAT_TWO.getOrDefault(table, row);
    }
  }

  private static final Map<String, String> IN_FORMAT_TWO =
      Map.of(
          "d",
          "1,'2|1700000000123|c|bin.000002|77|3|2||0|-868034383|0|0||1497803|0|426785911'"
              + ",null,null",
          "e",
          "1,'2|1700000000123|c||78|0|2||0|-868034383|0|0||1512219|0|1786527758',null,"
              + "'2|1700000000123|c||77|0|1||0|-868034383|0|0||1512219|0|426785911;"
              + "2|1700000000123|c||78|0|2||0|-868034383|0|0||1512219|0|1786527758,w'",
          "i",
          "1,'2|1700000000123|s|bin.000002|77|0|1||0|-868034383|0|0||1497808|0|426785911'"
              + ",null,null",
          "j",
          "1,'2|1700000000123|s||77|0|1||0|-868034383|0|0||1512224|0|426785911',null,null");

  private static final String MYSQL =
      "'connector':'mysql','db':'d','table':'%s','ts_ms':1700000000123,'file':'bin.000002','pos':%d,'row':3";
  private static final String POSTGRESQL =
      "'connector':'postgresql','schema':'s','table':'%s','ts_ms':1700000000123,'lsn':%d";
  private static final String SPANNER =
      "'spanline_format':1,'table':'%s','position':'17979CFE362A0%03X/0000000000000002/00000003'";

  private static final String MARIADB =
      "'connector':'mariadb','db':'d','table':'l','ts_ms':5,'file':'b.2','pos':4,'gtid':'0-1-%d'";
  private static final String DEBEZIUM_SPANNER =
      "'connector':'spanner','table':'k','ts_ns':%d,'sequence':'2','mod_number':3";

  public static final List<Sample> SAMPLES =
      List.of(
          new Sample(
              "a",
              List.of(mysql("a", "UPDATE", "bin.000002", 77, "'id':1,'v':'new'")),
              mysql("a", "UPDATE", "bin.000002", 76, "'id':1,'v':'old'"),
              "id INT64 NOT NULL,timestamp INT64,log_file STRING(MAX),log_position INT64,spanline_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,1700000000,'bin.000002',77,'1|1700000000000|c|bin.000002|77|0|2|2febe098',null,null"),
          new Sample(
              "b",
              List.of(postgres("s", "b", "UPDATE", 70, "16/CB002DB0", "'id':1,'v':'new'")),
              postgres("s", "b", "UPDATE", 70, "16/CB002DA0", "'id':1,'v':'old'"),
              "id INT64 NOT NULL,timestamp INT64,lsn STRING(MAX),spanline_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,70,'16/CB002DB0','1|70000|c|16%2FCB002DB0|97895067056|0|2|ab0efe4b',null,null"),
          new Sample(
              "c",
              List.of(oracle("c", 70, 900, "0x01.02", 5, "'id':1,'v':'new'")),
              oracle("c", 70, 900, "0x01.02", 4, "'id':1,'v':'old'"),
              "id INT64 NOT NULL,timestamp INT64,scn INT64,spanline_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,70,900,'1|70000|c|0x01.02|900|5|2|4ba365ad',null,null"),
          new Sample(
              "d",
              List.of(envelope("u", MYSQL.formatted("d", 77), "new")),
              envelope("u", MYSQL.formatted("d", 76), "old"),
              "id INT64 NOT NULL,spanline_debezium_mysql_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,'1|1700000000123|c|bin.000002|77|3|2|',null,null"),
          new Sample(
              "e",
              List.of(
                  envelope("c", POSTGRESQL.formatted("e", 77), "new"),
                  envelope("u", POSTGRESQL.formatted("e", 78), "__debezium_unavailable_value")),
              envelope("u", POSTGRESQL.formatted("e", 76), "old"),
              "id INT64 NOT NULL,spanline_debezium_postgresql_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,'1|1700000000123|c||78|0|2|',null,'1|1700000000123|c||77|0|1|;1|1700000000123|c||78|0|2|,w'"),
          new Sample(
              "f",
              List.of(
                  envelope("d", SPANNER.formatted("f", 75), "old"),
                  envelope("c", SPANNER.formatted("f", 77), "new")),
              envelope("u", SPANNER.formatted("f", 76), "old"),
              "id INT64 NOT NULL,spanline_spanner_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,'1|1700000000000|c||1700000000000000077|2|3|','1|1700000000000|c||1700000000000000075|2|3|',null"),
          new Sample(
              "k",
              List.of(envelope("u", DEBEZIUM_SPANNER.formatted(77), "new")),
              envelope("u", DEBEZIUM_SPANNER.formatted(76), "old"),
              "id INT64 NOT NULL,spanline_debezium_spanner_position STRING(MAX),"
                  + "spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,'1|0|c||77|2|3|',null,null"),
          new Sample(
              "l",
              List.of(envelope("u", MARIADB.formatted(77), "new")),
              envelope("u", MARIADB.formatted(76), "old"),
              "id INT64 NOT NULL,spanline_debezium_mariadb_position STRING(MAX),"
                  + "spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,'2|5|c|b.2|4|0|2||0|-868034383|0|0|0-1-77|1497811|0|426785911',null,null"),
          snapshot(
              "h",
              mysql("h", "INSERT", "", -1, "'id':1,'v':'new'"),
              "id INT64 NOT NULL,timestamp INT64,log_file STRING(MAX),log_position INT64,spanline_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,1700000000,'',-1,'1|1700000000000|s||-1|0|1|7371bfd5',null,null"),
          snapshot(
              "i",
              envelope("r", MYSQL.formatted("i", 77), "new"),
              "id INT64 NOT NULL,spanline_debezium_mysql_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,'1|1700000000123|s|bin.000002|77|0|1|',null,null"),
          snapshot(
              "j",
              envelope("r", POSTGRESQL.formatted("j", 77), "new"),
              "id INT64 NOT NULL,spanline_debezium_postgresql_position STRING(MAX),spanline_cleared STRING(MAX),spanline_patches STRING(MAX)",
              "1,'1|1700000000123|s||77|0|1|',null,null"));

  private StoredShadows() {}

  /** Spells values as {@link Sample#row} does. */
  public static String literals(Collection<?> values) {
    return values.stream()
        .map(
            value ->
                value == null || value.toString().matches("-?\\d+")
                    ? String.valueOf(value)
                    : "'" + value + "'")
        .collect(joining(","));
  }

  /** Nothing is older than a snapshot row, but it keeps out its own repeat. */
  private static Sample snapshot(String table, String event, String columns, String row) {
    return new Sample(table, List.of(event), event, columns, row);
  }

  private static String envelope(String op, String source, String value) {
    return "{'op':'%s','source':{%s},'%s':{'id':1,'v':'%s','w':1}}"
        .formatted(op, source, op.equals("d") ? "before" : "after", value)
        .replace('\'', '"');
  }
}
