package dev.spanline.tools.status;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import java.time.Instant;
import java.util.List;

/**
 * One look at a cluster, as text or as JSON.
 *
 * @param problems what could not be asked
 */
record ClusterReport(
    Instant time, List<String> problems, List<Health> connectors, List<Cutover> cutovers) {
  boolean isHealthy() {
    return problems.isEmpty() && connectors.stream().allMatch(one -> one.problems.isEmpty());
  }

  List<String> undecided() {
    return connectors.stream().filter(one -> one.undecided).map(one -> one.name).toList();
  }

  String text() {
    StringBuilder text = new StringBuilder();
    int width = connectors.stream().mapToInt(one -> one.name.length()).max().orElse(0);
    for (Health one : connectors) {
      String verdict = !one.problems.isEmpty() ? "PROBLEM" : one.undecided ? "..." : "ok";
      text.append(
              String.join(
                      "  ",
                      Strings.padEnd(verdict, 7, ' '),
                      Strings.padEnd(one.name, width, ' '),
                      Strings.padEnd(one.kind, 17, ' '),
                      Strings.padEnd(one.state, 7, ' '),
                      String.join(", ", one.summary))
                  .stripTrailing())
          .append('\n');
      one.problems.forEach(problem -> append(text, "Why: ", problem));
      one.notes.forEach(note -> append(text, "Note:", note));
    }
    cutovers.forEach(cutover -> text.append(cutover.text()).append('\n'));
    problems.stream()
        .distinct()
        .forEach(problem -> text.append("PROBLEM  ").append(problem).append('\n'));
    if (connectors.isEmpty() && problems.isEmpty()) {
      return "The cluster has no Spanline connector.\n";
    }
    return text.append(
            !isHealthy()
                ? "Not healthy.\n"
                : undecided().isEmpty() ? "Healthy.\n" : "Not known yet.\n")
        .toString();
  }

  /** On one line, so that a watch gives a line for each look. */
  String json() {
    ObjectMapper json = new ObjectMapper();
    ObjectNode root =
        json.createObjectNode()
            .put("format", 1)
            .put("time", time.toString())
            .put("healthy", isHealthy());
    root.set("problems", json.valueToTree(problems));
    ArrayNode list = root.putArray("connectors");
    for (Health one : connectors) {
      ObjectNode entry =
          list.addObject()
              .put("name", one.name)
              .put("kind", one.kind)
              .put("state", one.state)
              .put("healthy", one.problems.isEmpty())
              .put("undecided", one.undecided);
      one.figures.forEach((key, value) -> entry.set(key, json.valueToTree(value)));
      entry.set("problems", json.valueToTree(one.problems));
      entry.set("notes", json.valueToTree(one.notes));
      cutovers.stream()
          .filter(cutover -> cutover.sink().equals(one.name))
          .forEach(
              cutover ->
                  entry
                      .putObject("cutover")
                      .put("ready", cutover.obstacles().isEmpty())
                      .putPOJO("obstacles", cutover.obstacles())
                      .putPOJO("unchecked", cutover.unchecked()));
    }
    return root + "\n";
  }

  private static void append(StringBuilder text, String label, Health.Finding finding) {
    text.append("    ")
        .append(label)
        .append(' ')
        .append(finding.what())
        .append("\n    Do:   ")
        .append(finding.remedy())
        .append('\n');
  }
}
