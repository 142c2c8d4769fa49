package dev.spanline.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.spanline.sandbox.stack.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ZipLayoutIT {
  static List<Path> zips() {
    return Checkout.connectorZips();
  }

  @ParameterizedTest
  @MethodSource("zips")
  void followsConfluentHubsLayout(Path path) throws IOException {
    String top = path.getFileName().toString().replace(".zip", "/");
    try (ZipFile zip = new ZipFile(path.toFile())) {
      JsonNode manifest =
          new ObjectMapper().readTree(zip.getInputStream(zip.getEntry(top + "manifest.json")));
      assertThat(zip.stream().map(ZipEntry::getName)).allMatch(name -> name.startsWith(top));
      List<String> files =
          zip.stream().map(entry -> entry.getName().substring(top.length())).toList();

      assertThat(manifest.toString()).doesNotContain("${");
      assertThat(top)
          .isEqualTo(
              "%s-%s-%s/",
              manifest.at("/owner/username").asText(),
              manifest.path("name").asText(),
              manifest.path("version").asText());
      assertThat(files)
          .contains(
              "doc/LICENSE", "doc/THIRD-PARTY.txt", "doc/README.md", manifest.path("logo").asText())
          .anyMatch(name -> name.matches("etc/.+\\.json"))
          .noneMatch(
              name ->
                  name.matches(
                      "lib/(connect-|kafka-|slf4j-|log4j|sandbox-|junit|arrow-|duckdb|testcontainers).*"));
      assertThat(files)
          .filteredOn(name -> name.matches("lib/.*(-connector|-evolver)-.*"))
          .hasSize(1);
    }
  }

  @Test
  void theToolsHaveTheirLauncherTheSamplesAndTheMonitoringFiles() throws IOException {
    try (ZipFile zip = new ZipFile(Checkout.toolsZip().toFile())) {
      assertThat(
              zip.stream().map(entry -> entry.getName().replaceFirst("^spanline-tools-[^/]+/", "")))
          .contains(
              "bin/spanline",
              "README.md",
              "THIRD-PARTY.txt",
              "docs/getting-started.md",
              "config/spanner-sink.json",
              "monitoring/alerts.yml",
              "monitoring/dashboard.json",
              "monitoring/jmx-exporter.yml")
          .noneMatch(name -> name.matches("lib/(sandbox-|junit|arrow-|bcprov|duckdb).*"));
    }
  }

  /** Other native libraries may need glibc, and so crash a worker on Alpine. */
  @ParameterizedTest
  @MethodSource("zips")
  void holdsNoNativeLibraryButEpoll(Path path) throws IOException {
    List<String> packed = new ArrayList<>();
    try (ZipFile zip = new ZipFile(path.toFile())) {
      for (ZipEntry jar : zip.stream().filter(one -> one.getName().endsWith(".jar")).toList()) {
        try (ZipInputStream files = new ZipInputStream(zip.getInputStream(jar))) {
          for (ZipEntry file = files.getNextEntry(); file != null; file = files.getNextEntry()) {
            packed.add(file.getName());
          }
        }
      }
    }
    assertThat(packed)
        .filteredOn(name -> name.endsWith(".so"))
        .isNotEmpty()
        .allMatch(name -> name.contains("native_epoll"));
  }
}
