package dev.spanline.tools.verify;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Groups digests by key in bounded memory. They go to a file, which is split by a hash of the key
 * until each part is small enough to load.
 */
final class DigestFile implements AutoCloseable {
  private static final int PARTS = 64;
  private static final int PART_BITS = 6;
  private static final int MAX_SPLITS = Long.SIZE / PART_BITS;

  private static final List<KeyObservations.Pass> READS = List.of(KeyObservations.Pass.values());

  private interface Entries {
    void accept(String key, KeyObservations.Pass read, RowDigest digest);
  }

  private final Path folder;
  private final long loadedBytes;
  private final Path file;
  private @Nullable DataOutputStream out;
  private long entries;

  /** {@code loadedBytes} is the size of the largest file to hold in memory. */
  DigestFile(Path folder, long loadedBytes) {
    this.folder = folder;
    this.loadedBytes = loadedBytes;
    try {
      file = Files.createTempFile(folder, "spanline-verify", null);
    } catch (IOException e) {
      throw failure(e);
    }
    // Also after Ctrl-C.
    file.toFile().deleteOnExit();
  }

  void add(String key, KeyObservations.Pass read, RowDigest digest) {
    try {
      if (out == null) {
        out =
            new DataOutputStream(
                new BufferedOutputStream(Files.newOutputStream(file, StandardOpenOption.APPEND)));
      }
      byte[] keyBytes = key.getBytes(StandardCharsets.UTF_8);
      out.writeInt(keyBytes.length);
      out.write(keyBytes);
      out.writeByte(READS.indexOf(read));
      digest.write(out);
      entries++;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  boolean isEmpty() {
    return entries == 0;
  }

  /** Gives up its file handle until more is added. */
  void rest() {
    try {
      if (out != null) {
        out.close();
        out = null;
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Hands over each key once, and deletes the file. */
  void drain(BiConsumer<String, KeyObservations> keys) {
    try {
      drain(keys, 0);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void drain(BiConsumer<String, KeyObservations> keys, int splits) throws IOException {
    rest();
    if (Files.size(file) <= loadedBytes || splits == MAX_SPLITS) {
      Map<String, KeyObservations> loaded = new TreeMap<>();
      consume(
          (key, read, digest) ->
              loaded.computeIfAbsent(key, k -> new KeyObservations()).add(read, digest));
      loaded.forEach(keys);
      return;
    }
    Map<Long, DigestFile> parts = new TreeMap<>();
    try {
      consume(
          (key, read, digest) -> {
            long part = (RowDigest.hash(key) >>> (splits * PART_BITS)) % PARTS;
            parts
                .computeIfAbsent(part, p -> new DigestFile(folder, loadedBytes))
                .add(key, read, digest);
          });
      parts.values().forEach(DigestFile::rest);
      for (DigestFile part : parts.values()) {
        part.drain(keys, splits + 1);
      }
    } finally {
      parts.values().forEach(DigestFile::close);
    }
  }

  private void consume(Entries consumer) throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      for (long i = 0; i < entries; i++) {
        String key = new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
        consumer.accept(key, READS.get(in.readByte()), RowDigest.read(in));
      }
    }
    close();
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw failure(e);
    }
    rest();
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "Cannot keep digests in " + folder + " (" + cause + "). Name another --work-dir.", cause);
  }
}
