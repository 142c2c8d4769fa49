package dev.spanline.sandbox.stack;

import dev.spanline.sandbox.process.SandboxException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where things are in the checkout, which the system property {@code spanline.home} names. */
public final class Checkout {
  private static final List<String> CONNECTOR_MODULES =
      List.of(
          "spanner-source-connector",
          "bigquery-sink-schema-evolver",
          "spanner-sink-connector",
          "datastream-source-connector");

  private Checkout() {}

  public static Path root() {
    return Path.of(System.getProperty("spanline.home", ".")).toAbsolutePath().normalize();
  }

  /** The folder of jars that a module of {@code sandbox/runtimes} leaves. */
  public static Path runtime(String name) {
    Path jars = root().resolve("sandbox/runtimes").resolve(name).resolve("target/lib");
    if (!Files.isDirectory(jars)) {
      throw new SandboxException(jars + " is missing: run 'mvn package' first.");
    }
    return jars;
  }

  public static List<Path> connectorZips() {
    return connectorZips(root());
  }

  /** An earlier release has fewer connectors. */
  static List<Path> connectorZips(Path checkout) {
    return CONNECTOR_MODULES.stream()
        .filter(module -> Files.isDirectory(checkout.resolve(module)))
        .map(module -> only(checkout.resolve(module).resolve("target"), "*.zip"))
        .toList();
  }

  public static Path toolsZip() {
    return only(root().resolve("tools/target"), "*.zip");
  }

  public static List<Path> list(Path folder, String glob) {
    List<Path> paths = new ArrayList<>();
    try (DirectoryStream<Path> matches = Files.newDirectoryStream(folder, glob)) {
      matches.forEach(paths::add);
    } catch (IOException e) {
      throw new SandboxException(folder + " cannot be read: run 'mvn package' first.", e);
    }
    return paths;
  }

  private static Path only(Path folder, String glob) {
    List<Path> paths = list(folder, glob);
    if (paths.size() != 1) {
      throw new SandboxException(
          "%s should hold one %s: run 'mvn clean package'.".formatted(folder, glob));
    }
    return paths.get(0);
  }
}
