package dev.spanline.sandbox.process;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** The gcloud on the PATH, whose components hold Google's emulators. */
public final class Gcloud {
  private Gcloud() {}

  /** A program, by its path in gcloud's installation. */
  public static Optional<Path> program(String path) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, "gcloud"))
        .filter(Files::isExecutable)
        .map(gcloud -> realPath(gcloud).resolveSibling("..").resolve(path).normalize())
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static Path realPath(Path link) {
    try {
      return link.toRealPath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
