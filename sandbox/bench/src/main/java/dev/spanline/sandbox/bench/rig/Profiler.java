package dev.spanline.sandbox.bench.rig;

import static java.util.Map.entry;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;

/** Samples a worker's Java threads with Flight Recorder, which sees neither GC nor the kernel. */
final class Profiler {
  /** The recorder's first start discards compiled code, so that must come before the warm-up. */
  static final List<String> JVM_OPTIONS =
      List.of(
          "-XX:StartFlightRecording=settings=none",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:+DebugNonSafepoints");

  private static final int TOP_FRAMES = 12;

  /** A sample belongs to the innermost frame that one of these prefixes matches. */
  private static final List<Map.Entry<String, String>> PARTS =
      List.of(
          entry("org.apache.kafka.connect.json.", "converter"),
          entry("io.apicurio.", "converter"),
          entry("org.apache.avro.", "converter"),
          entry("org.apache.kafka.clients.", "Kafka client"),
          entry("org.apache.kafka.connect.runtime.", "Connect runtime"),
          entry("io.grpc.", "gRPC"),
          entry("com.google.cloud.", "Google client library"),
          entry("io.debezium.", "connector"),
          entry("dev.spanline.", "connector"));

  private final ProcessHandle worker;
  private final Path folder;

  /** Starts recording. */
  Profiler(ProcessHandle worker, Path folder) {
    this.worker = worker;
    this.folder = folder;
    jcmd(
        "JFR.start",
        "settings=none",
        "+jdk.ExecutionSample#enabled=true",
        "+jdk.ExecutionSample#period=2ms");
  }

  /** Stops, and says where the time went. */
  String stop() {
    Path recording = folder.resolve("worker.jfr");
    jcmd("JFR.stop", "filename=" + recording);
    List<List<String>> stacks = stacks(recording);
    return shares("By part", stacks, stack -> part(owner(stack)))
        + shares("By the part's innermost method", stacks, Profiler::owner)
        + shares("By running method", stacks, stack -> stack.get(0));
  }

  private void jcmd(String action, String... arguments) {
    Jcmd.run(worker, folder, Lists.asList(action, "name=bench", arguments));
  }

  private static List<List<String>> stacks(Path recording) {
    try {
      return RecordingFile.readAllEvents(recording).stream()
          .filter(sample -> sample.getStackTrace() != null)
          .map(s -> s.getStackTrace().getFrames().stream().map(f -> name(f.getMethod())).toList())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String name(RecordedMethod method) {
    return method.getType().getName() + "." + method.getName();
  }

  private static String owner(List<String> stack) {
    return stack.stream().filter(frame -> !part(frame).equals("other")).findFirst().orElse("other");
  }

  private static String part(String frame) {
    return PARTS.stream()
        .filter(part -> frame.startsWith(part.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse("other");
  }

  private static String shares(
      String heading, List<List<String>> stacks, Function<List<String>, String> group) {
    return stacks.stream().collect(groupingBy(group, counting())).entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(TOP_FRAMES)
        .map(
            share ->
                String.format(
                    Locale.ROOT,
                    "      %4.1f%% %s%n",
                    100.0 * share.getValue() / stacks.size(),
                    share.getKey()))
        .collect(joining("", "    " + heading + ", of " + stacks.size() + " samples:\n", ""));
  }
}
