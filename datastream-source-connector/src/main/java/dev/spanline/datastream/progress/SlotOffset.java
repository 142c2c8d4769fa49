package dev.spanline.datastream.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * How far the files of one slot are published. Its size is the same however many there are.
 *
 * @param settled every file that was created up to this time is published
 * @param through so are those up to this time, unless one has shown up since
 * @param digest the sum of the fingerprints of the published files between the two, which tells
 */
public record SlotOffset(long settled, long through, long digest) {
  /** Files are shared out by their names among this many offsets, whatever the number of tasks. */
  public static final int SLOTS = 64;

  public static final SlotOffset NONE = new SlotOffset(-1, -1, 0);
  private static final long FORMAT = 1;

  /** Stored offsets depend on it, so the hash must not change. */
  public static int slotOf(String name) {
    return Math.floorMod(Hashing.murmur3_32_fixed().hashString(name, UTF_8).asInt(), SLOTS);
  }

  /** Connect's source partition. An offset says nothing of the files before its start time. */
  public static Map<String, Object> key(String path, long start, int slot) {
    return ImmutableMap.of(
        "path",
        path,
        "start",
        Instant.ofEpochMilli(start).toString(),
        "slot",
        Integer.toString(slot));
  }

  public static SlotOffset parse(Map<String, ?> stored) {
    if (stored.get("format") instanceof Number format
        && format.longValue() == FORMAT
        && stored.get("settled") instanceof Number settled
        && stored.get("through") instanceof Number through
        && stored.get("digest") instanceof String digest
        && digest.matches("\\p{XDigit}{16}")) {
      return new SlotOffset(
          settled.longValue(), through.longValue(), HexFormat.fromHexDigitsToLong(digest));
    }
    throw new ConnectException(
        "The offset "
            + stored
            + " is not one that this release writes. Upgrade the connector if a later release wrote it; otherwise delete the offsets, and set datastream.start.timestamp.");
  }

  /** The digest is text, since tools that edit JSON round large numbers. */
  public Map<String, Object> toMap() {
    return ImmutableMap.of(
        "format",
        FORMAT,
        "settled",
        settled,
        "through",
        through,
        "digest",
        HexFormat.of().toHexDigits(digest));
  }
}
