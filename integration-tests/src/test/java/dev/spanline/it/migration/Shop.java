package dev.spanline.it.migration;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Makes a seed's schema, and then its transactions and DDL. */
final class Shop {
  static final String KEYLESS = "journal";
  static final String MARKER = "marker";
  private static final int ROWS = 12;

  /** A primary key's type, and the SQL for its n-th value. */
  private record Key(SqlType type, IntFunction<String> value) {}

  /** Each table's columns. All but the keyless one have {@code id} and a row number {@code n}. */
  final Map<String, Map<String, SqlType>> tables = new LinkedHashMap<>();

  private final Map<String, Key> keys = new HashMap<>();
  private final Server server;
  private final Choices choices;
  private final Random random;
  private final List<SqlType> types;
  private int serial = 1000;

  Shop(Server server, Choices choices, Random random) {
    this.server = server;
    this.choices = choices;
    this.random = random;
    types =
        new ArrayList<>(
            SqlType.of(choices.product()).stream().filter(type -> !type.awkward()).toList());
    Collections.shuffle(types, random);
    Lists.partition(types, (types.size() + 2) / 3).forEach(this::createWith);
    if (choices.awkwardValues()) {
      SqlType.of(choices.product()).stream()
          .filter(SqlType::awkward)
          .forEach(type -> createWith(List.of(type)));
    }
    create("parent", "id int PRIMARY KEY, n int UNIQUE");
    create(
        "child",
        "id int PRIMARY KEY, n int, parent int, FOREIGN KEY (parent) REFERENCES parent (id)"
            + " ON UPDATE CASCADE ON DELETE "
            + choices.onDelete());
    tables.get("child").put("parent", SqlType.INT);
    create(KEYLESS, "id int, n int");
    create(MARKER, "id int PRIMARY KEY, n int");
    server.execute(
        "INSERT INTO marker VALUES (1, 0)",
        "CREATE TABLE signals (id varchar(99) PRIMARY KEY, type varchar(99), data varchar(2000))");
  }

  /** Each changes a few rows, several times over. */
  void transact(int count) {
    List<String> statements = new ArrayList<>();
    if (choices.compressed()) {
      statements.add("SET binlog_transaction_compression = ON");
    }
    for (int i = 0; i < count; i++) {
      statements.add("BEGIN");
      String table = Choices.pick(random, keys.keySet().stream().sorted().toArray(String[]::new));
      int row = random.nextInt(ROWS);
      for (int step = random.nextInt(5); step >= 0; step--) {
        statements.addAll(change(table, row + random.nextInt(2)));
      }
      statements.addAll(changeFamily());
      statements.add(random.nextInt(12) == 0 ? "ROLLBACK" : "COMMIT");
    }
    server.execute(statements.toArray(String[]::new));
  }

  void alter() {
    SqlType type = types.get(random.nextInt(types.size()));
    server.execute(
        "ALTER TABLE t0 ADD COLUMN added " + type.ddl(),
        "ALTER TABLE t1 DROP COLUMN c0",
        "CREATE INDEX by_n ON t2 (n)",
        "ALTER TABLE parent ADD COLUMN filled int NOT NULL DEFAULT 100");
    tables.get("t0").put("added", type);
    tables.get("t1").remove("c0");
    tables.get("parent").put("filled", SqlType.INT);
    createWith(types.subList(0, 4));
  }

  /** The last change so far. Returns the number that it wrote. */
  int mark() {
    server.execute("UPDATE marker SET n = " + ++serial);
    return serial;
  }

  /** The marker comes last, so that its row shows the end. */
  void signalSnapshot(String type) {
    Stream<String> others =
        tables.keySet().stream()
            .filter(
                table ->
                    !table.equals(MARKER) && (type.equals("blocking") || !table.equals(KEYLESS)));
    String names =
        Stream.concat(others, Stream.of(MARKER))
            .map(table -> "\"shop." + table + "\"")
            .collect(joining(","));
    server.execute(
        "INSERT INTO signals VALUES ('s%d', 'execute-snapshot', '{\"type\":\"%s\",\"data-collections\":[%s]}')"
            .formatted(++serial, type, names));
  }

  private List<String> change(String table, int row) {
    String id = keys.get(table).value().apply(row);
    String delete = "DELETE FROM %s WHERE id = %s".formatted(table, id);
    List<String> columns = tables.get(table).keySet().stream().skip(2).toList();
    String column = columns.get(random.nextInt(columns.size()));
    String set =
        "UPDATE %s SET n = %d, %s = %s"
            .formatted(table, ++serial, column, tables.get(table).get(column).any(random));
    return switch (random.nextInt(8)) {
      case 0 -> List.of(delete);
      case 1 -> List.of(set);
      case 2 ->
          List.of(
              delete,
              "UPDATE %s SET id = %s WHERE id = %s"
                  .formatted(table, id, keys.get(table).value().apply(row + 1)));
      case 3, 4 -> List.of(set + " WHERE id = " + id);
      default ->
          List.of(
              delete,
              "INSERT INTO %s VALUES (%s, %d, %s)"
                  .formatted(
                      table,
                      id,
                      ++serial,
                      columns.stream()
                          .map(name -> tables.get(table).get(name).any(random))
                          .collect(joining(", "))));
    };
  }

  private List<String> changeFamily() {
    int id = ++serial;
    boolean numbered = choices.debezium().get("provide.transaction.metadata").equals("true");
    String journal = "INSERT INTO journal VALUES (%d, 1)".formatted(id);
    return switch (random.nextInt(8)) {
      case 0 -> List.of("DELETE FROM parent WHERE id % 5 = " + random.nextInt(5));
      case 1 -> List.of("UPDATE parent SET id = -id WHERE id % 5 = " + random.nextInt(5));
      case 2, 3 -> List.of(journal, numbered ? journal : journal.replace(" 1)", " 2)"));
      default ->
          List.of(
              "INSERT INTO parent (id, n) VALUES (%1$d, %1$d)".formatted(id),
              "INSERT INTO child VALUES (%1$d, 0, %1$d), (-%1$d, 0, %1$d)".formatted(id));
    };
  }

  private void createWith(List<SqlType> columns) {
    String table = "t" + keys.size();
    Key key =
        Choices.pick(
            random,
            new Key(SqlType.INT, Integer::toString),
            new Key(SqlType.of("varchar(20)", Family.TEXT, ""), n -> "'é," + n + "'"),
            new Key(
                SqlType.of("date", Family.DATE, ""),
                n -> "'" + LocalDate.EPOCH.plusDays(n - 5) + "'"),
            new Key(
                SqlType.of(
                    choices.isPostgres() ? "numeric(20,0)" : "bigint unsigned", Family.NUMBER, ""),
                n -> Long.toUnsignedString(n - 5)));
    keys.put(table, key);
    Map<String, SqlType> own = new LinkedHashMap<>();
    columns.forEach(type -> own.put("c" + own.size(), type));
    create(
        table,
        "id %s PRIMARY KEY, n int, %s"
            .formatted(
                key.type().ddl(),
                own.keySet().stream()
                    .map(name -> name + " " + own.get(name).ddl())
                    .collect(joining(", "))));
    tables.get(table).put("id", key.type());
    tables.get(table).putAll(own);
  }

  private void create(String table, String definition) {
    server.execute("CREATE TABLE %s (%s)".formatted(table, definition));
    if (choices.isPostgres() && choices.wholeRows()) {
      server.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
    }
    tables.put(table, new LinkedHashMap<>());
    List.of("id", "n").forEach(column -> tables.get(table).put(column, SqlType.INT));
  }
}
