package dev.spanline.datastream.file;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.avro.file.DataFileConstants;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** Reads a file of Datastream events as a stream. It tells the format from the first bytes. */
public final class EventFiles {
  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
  private static final int BUFFER_BYTES = 1 << 16;

  /** A {@code .gz} file that was uploaded with gzip as its content encoding has two. */
  private static final int MOST_GZIP_LAYERS = 2;

  private final String name;
  private final long longestLine;
  private final Consumer<FileEvent> events;
  private final Consumer<String> problems;

  /**
   * Hands over every event that can be read, and a message for each part that cannot.
   *
   * @param longestLine in bytes; a longer line of JSON is refused without being held
   */
  public EventFiles(
      String name, long longestLine, Consumer<FileEvent> events, Consumer<String> problems) {
    this.name = name;
    this.longestLine = longestLine;
    this.events = events;
    this.problems = problems;
  }

  public static void read(Path file, Consumer<FileEvent> events, Consumer<String> problems) {
    EventFiles reading = new EventFiles(file.toString(), Long.MAX_VALUE, events, problems);
    try (InputStream in = Files.newInputStream(file)) {
      reading.read(in);
    } catch (IOException e) {
      reading.refuse("", "The file cannot be read: " + e);
    }
  }

  /** An IOException is taken for damage. A stream that fails otherwise throws ConnectException. */
  public void read(InputStream bytes) {
    try {
      read(bytes, MOST_GZIP_LAYERS);
    } catch (IOException e) {
      refuse("", "The file cannot be read to its end: " + e);
    }
  }

  private void read(InputStream bytes, int gzipLayers) throws IOException {
    InputStream in = new BufferedInputStream(bytes, BUFFER_BYTES);
    if (gzipLayers > 0 && startsWith(in, GZIP_MAGIC)) {
      // The JDK's own ends in silence at a damaged member, or at one that has yet to arrive.
      try (InputStream plain =
          GzipCompressorInputStream.builder()
              .setInputStream(in)
              .setDecompressConcatenated(true)
              .get()) {
        read(plain, gzipLayers - 1);
      }
    } else if (startsWith(in, DataFileConstants.MAGIC)) {
      AvroFile.read(in, this);
    } else if (name.endsWith(".avro")) {
      refuse("", "This is not an Avro container file.");
    } else {
      JsonFile.read(in, longestLine, this);
    }
  }

  /** {@code where} follows the file's name in messages. */
  void accept(String where, JsonNode json) {

    FileEvent.of(name + where, json)
        .ifPresentOrElse(events, () -> refuse(where, FileEvent.NOT_AN_EVENT));
  }

  void refuse(String where, String reason) {

    problems.accept(name + where + ": " + reason);
  }

  private static boolean startsWith(InputStream in, byte[] magic) throws IOException {
    in.mark(magic.length);
    byte[] start = in.readNBytes(magic.length);
    in.reset();
    return Arrays.equals(start, magic);
  }
}
