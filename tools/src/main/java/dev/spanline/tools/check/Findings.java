package dev.spanline.tools.check;

import static java.util.stream.Collectors.joining;

import dev.spanline.tools.jdbc.JdbcColumn;
import dev.spanline.tools.jdbc.JdbcTable;
import java.io.PrintWriter;
import java.util.stream.Stream;

/** Prints what the checks find, each thing with its fix. */
final class Findings {
  private final PrintWriter out;
  private int problems;

  Findings(PrintWriter out) {
    this.out = out;
  }

  /** As things are, something will fail or a row will be wrong. */
  void problem(Object where, String what, String fix) {
    problems++;
    print("PROBLEM", where, what, fix);
  }

  /** It matters only if something happens that the check cannot foresee. */
  void note(Object where, String what, String fix) {
    print("note", where, what, fix);
  }

  /** A problem of some of a table's columns, if there are any such. */
  void columns(JdbcTable table, Stream<JdbcColumn> columns, String what, String fix) {
    String names = columns.map(column -> table + "." + column.name()).collect(joining(", "));
    if (!names.isEmpty()) {
      problem(names, what, fix);
    }
  }

  int problems() {
    return problems;
  }

  private void print(String level, Object where, String what, String fix) {
    out.printf("%s %s: %s%n  Fix: %s%n", level, where, what, fix);
  }
}
