package dev.spanline.sandbox.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.sandbox.process.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Fills folders for a worker's {@code plugin.path}. */
final class PluginFolders {
  private PluginFolders() {}

  /** The connectors, unpacked from their zips as a user would, and the Avro converter. */
  static Path standard(Path folder, Path checkout) {
    try {
      for (Path zip : Checkout.connectorZips(checkout)) {
        unzip(zip, folder);
      }
      boolean confluent = AvroRegistry.usesConfluent();
      String converter =
          confluent ? AvroRegistry.CONFLUENT_CONVERTER : AvroRegistry.APICURIO_CONVERTER;
      // Neither has a service manifest, and without one every worker would scan all jars.
      Path manifest =
          addRuntime(folder, confluent ? "confluent-converter" : "avro-converter")
              .resolve("manifest.jar");
      try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(manifest))) {
        jar.putNextEntry(
            new ZipEntry("META-INF/services/org.apache.kafka.connect.storage.Converter"));
        jar.write(converter.getBytes(UTF_8));
      }
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds one of {@link WorkerOptions#plugins}. */
  static void add(Path folder, String plugin) {
    Path path = Path.of(plugin);
    try {
      if (!path.isAbsolute()) {
        addRuntime(folder, plugin);
      } else if (Files.isDirectory(path) || plugin.endsWith(".jar")) {
        Files.createSymbolicLink(
            Files.createTempDirectory(folder, "plugin").resolve(path.getFileName()), path);
      } else {
        unzip(path, Files.createTempDirectory(folder, "plugin"));
      }
    } catch (IOException e) {
      throw new SandboxException(
          plugin + " is not a plugin's folder, jar or zip. Unpack any other archive first.", e);
    }
  }

  /** Adds a module of {@code sandbox/runtimes} as a plugin, and gives that plugin's folder. */
  private static Path addRuntime(Path folder, String runtime) {
    try {
      Path plugin = Files.createDirectories(folder.resolve(runtime));
      for (Path jar : Checkout.list(Checkout.runtime(runtime), "*.jar")) {
        Files.createSymbolicLink(plugin.resolve(jar.getFileName()), jar);
      }
      return plugin;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes {@code link} lead to {@code folder}, wherever it led before. */
  static void link(Path link, Path folder) {
    try {
      Files.deleteIfExists(link);
      Files.createSymbolicLink(link, folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void unzip(Path zip, Path folder) throws IOException {
    try (ZipFile archive = new ZipFile(zip.toFile())) {
      for (ZipEntry entry : Collections.list(archive.entries())) {
        Path target = folder.resolve(entry.getName()).normalize();
        if (!target.startsWith(folder)) {
          throw new IOException(zip + " has an entry outside its own folder: " + entry.getName());
        }
        if (!entry.isDirectory()) {
          Files.createDirectories(target.getParent());
          Files.copy(archive.getInputStream(entry), target);
        }
      }
    }
  }
}
