package dev.spanline.it.migration;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real servers, through the real Debezium, into both sinks. A seed's remainder by 3 is its server.
 */
class DifferentialIT {
  @Test
  void postgreSql() throws IOException {
    run(0);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("long")
  void everyServer(int seed) throws IOException {
    run(seed);
  }

  static IntStream seeds() {
    String given = System.getProperty("spanline.seeds");
    return given == null
        ? IntStream.range(0, 30)
        : Arrays.stream(given.split(",")).mapToInt(Integer::parseInt);
  }

  private static void run(int seed) throws IOException {
    try (SeedRun run = new SeedRun(seed)) {
      System.out.println("Seed " + seed + ", " + run.run());
    }
  }
}
