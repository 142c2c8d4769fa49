package dev.spanline.sandbox.storage;

import com.google.common.io.ByteStreams;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Sends an object's bytes, by the documented rules for ranges and for transcoding. */
final class Download {
  private static final Pattern RANGE = Pattern.compile("bytes=(\\d{1,18})-(\\d{0,18})");

  private Download() {}

  /** The connection breaks after {@code cutAfter} bytes, if there are more. */
  static void send(HttpExchange exchange, StoredObject object, long cutAfter) throws IOException {
    Headers reply = exchange.getResponseHeaders();
    String accepted = String.valueOf(exchange.getRequestHeaders().getFirst("Accept-Encoding"));
    reply.set("Content-Type", "application/octet-stream");
    reply.set("x-goog-generation", Long.toString(object.generation()));
    reply.set("x-goog-stored-content-length", Long.toString(object.size()));
    reply.set("x-goog-stored-content-encoding", object.gzipped() ? "gzip" : "identity");
    try (InputStream in =
        object.size() == 0 ? InputStream.nullInputStream() : Files.newInputStream(object.file())) {
      if (object.gzipped() && !accepted.contains("gzip")) {
        // Transcoded: whole whatever the range, and with neither an encoding nor a length.
        exchange.sendResponseHeaders(200, 0);
        new GZIPInputStream(in).transferTo(exchange.getResponseBody());
        return;
      }
      if (object.gzipped()) {
        reply.set("Content-Encoding", "gzip");
      }
      long length = sendHeaders(exchange, object.size(), in);
      ByteStreams.copy(
          ByteStreams.limit(in, Math.min(length, cutAfter)), exchange.getResponseBody());
      exchange.getResponseBody().flush();
      if (cutAfter < length) {
        throw new IOException("Cut as planned.");
      }
    } catch (NoSuchFileException e) {
      throw StorageError.noObject(object.bucket(), object.name());
    }
  }

  /** Skips to the range's start, and gives its length. */
  private static long sendHeaders(HttpExchange exchange, long size, InputStream in)
      throws IOException {
    String asked = exchange.getRequestHeaders().getFirst("Range");
    if (asked == null) {
      exchange.sendResponseHeaders(200, size == 0 ? -1 : size);
      return size;
    }
    Matcher range = RANGE.matcher(asked);
    if (!range.matches()) {
      throw StorageError.unsupported("the range " + asked);
    }
    long first = Long.parseLong(range.group(1));
    long last =
        range.group(2).isEmpty() ? size - 1 : Math.min(size - 1, Long.parseLong(range.group(2)));
    if (first > last) {
      throw new StorageError(
          416, "requestedRangeNotSatisfiable", "The requested range cannot be satisfied.");
    }
    in.skipNBytes(first);
    exchange.getResponseHeaders().set("Content-Range", "bytes " + first + "-" + last + "/" + size);
    exchange.sendResponseHeaders(206, last - first + 1);
    return last - first + 1;
  }
}
