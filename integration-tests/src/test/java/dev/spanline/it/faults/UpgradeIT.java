package dev.spanline.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.it.Launch;
import dev.spanline.sandbox.faults.FaultsCommand;
import dev.spanline.sandbox.stack.Checkout;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/**
 * All three connectors start on a release's zips, are killed mid-stream, and go on with today's.
 */
@Tag("long")
class UpgradeIT {
  @TempDir Path folder;

  /** Both seeds are exactly-once; they differ in where the shadow tables are. */
  @ParameterizedTest
  @CsvSource({"5d2a4a7, 1", "5d2a4a7, 3"})
  void nothingIsLostOrRepeated(String release, int seed) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed, true);

    int exitCode =
        new CommandLine(new FaultsCommand())
            .setOut(out)
            .setErr(out)
            .execute("--seed=" + seed, "--upgrade-from=" + built(release), "--verbose");

    assertThat(exitCode).as(printed.toString()).isZero();
    assertThat(printed.toString())
        .as("the workers must really have changed their zips")
        .containsPattern("the source had (\\d+) settings, and has (?!\\1\\b)")
        .containsPattern("Kafka( +0){5}")
        .containsPattern("BigQuery changelog( +0){5}");
  }

  /** Offline, from the dependencies that this checkout's own build has fetched. */
  private Path built(String commit) {
    Path checkout = Checkout.root().resolve("target/releases").resolve(commit);
    if (!Files.exists(checkout.resolve("built"))) {
      Launch.bash(
          folder,
          """
          mkdir -p target/releases/%1$s
          git archive %1$s | tar -x -C target/releases/%1$s
          cd target/releases/%1$s
          mvn --offline --batch-mode --quiet -Dquick -Dmaven.test.skip --also-make package \\
            --projects spanner-source-connector,bigquery-sink-schema-evolver,spanner-sink-connector
          touch built
          """
              .formatted(commit));
    }
    return checkout;
  }
}
