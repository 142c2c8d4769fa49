package dev.spanline.tools.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import dev.spanline.tools.ConnectApi;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A connector as Connect reports it. */
record Deployed(ConnectorFile file, JsonNode config, JsonNode status) {
  private static final int LONGEST_CAUSE = 600;

  static List<Deployed> all(ConnectApi connect) {
    return connect
        .connectors()
        .propertyStream()
        .sorted(Map.Entry.comparingByKey())
        .map(
            entry -> {
              JsonNode info = entry.getValue().path("info");
              return new Deployed(
                  ConnectorFile.of(entry.getKey(), info),
                  info.path("config"),
                  entry.getValue().path("status"));
            })
        .toList();
  }

  String name() {
    return file.origin();
  }

  int tasks() {
    return status.path("tasks").size();
  }

  /** Starts its report with what Connect itself knows. */
  Health health(String kind, ConnectApi connect) {
    List<JsonNode> parts =
        Stream.concat(Stream.of(status.path("connector")), status.path("tasks").valueStream())
            .toList();
    Set<String> states =
        parts.stream()
            .map(part -> part.path("state").asText("UNASSIGNED"))
            .collect(Collectors.toSet());
    String state =
        Stream.of("FAILED", "STOPPED", "PAUSED", "RESTARTING", "UNASSIGNED")
            .filter(states::contains)
            .findFirst()
            .orElse(tasks() == 0 ? "UNASSIGNED" : "RUNNING");
    Health health = new Health(name(), kind, state);
    health.figures.put("tasks", tasks());
    switch (state) {
      case "RUNNING" -> {}
      case "FAILED" ->
          parts.stream()
              .filter(part -> part.has("trace"))
              .collect(
                  Collectors.groupingBy(
                      part -> cause(part.path("trace").asText()),
                      LinkedHashMap::new,
                      Collectors.mapping(
                          part -> part.has("id") ? "task " + part.path("id") : "the connector",
                          Collectors.toList())))
              .forEach(
                  (cause, failed) ->
                      health.problem(
                          "Failed: " + Wording.some(failed) + ". " + cause,
                          "Repair that, then run "
                              + connect.curl(
                                  "POST", name(), "/restart?includeTasks=true&onlyFailed=true")));
      case "STOPPED", "PAUSED" ->
          health.problem(
              "It is " + Ascii.toLowerCase(state) + ".",
              "Run " + connect.curl("PUT", name(), "/resume"));
      default ->
          health.problem(
              "No worker runs it, or one of its tasks.",
              "It may be starting. If this lasts, check that the workers are up; Connect waits scheduled.rebalance.max.delay.ms for one that has left.");
    }
    if (state.equals("FAILED") && health.problems.isEmpty()) {
      health.problem("It has failed.", "The worker's log has the cause.");
    }
    return health;
  }

  /** The messages of a stack trace, without the worker's own wrappers. */
  static String cause(String trace) {
    List<String> messages = new ArrayList<>();
    for (String line : trace.lines().filter(one -> !one.startsWith("\t")).toList()) {
      String message =
          line.replaceFirst("^(Caused by: )?([\\w.$]+(Exception|Error)(: ))*", "").strip();
      if (!message.matches(
              "Exiting WorkerSinkTask.*|Tolerance exceeded.*|Unrecoverable exception.*")
          && messages.stream().noneMatch(earlier -> earlier.contains(message))) {
        messages.add(message);
      }
    }
    return Ascii.truncate(String.join(" ", messages), LONGEST_CAUSE, "...");
  }
}
