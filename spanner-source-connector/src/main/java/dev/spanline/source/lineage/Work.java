package dev.spanline.source.lineage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.LongSummaryStatistics;

/** Something that exactly one task reads, and how far it has come. */
public sealed interface Work permits StreamPartition, SnapshotRange {
  /** Stays the same as the work advances. */
  String id();

  /** Nothing that is left to publish is older than this. */
  long time();

  /** The times of the work of one kind. */
  static LongSummaryStatistics times(Collection<? extends Work> all, Class<? extends Work> kind) {
    return all.stream().filter(kind::isInstance).mapToLong(Work::time).summaryStatistics();
  }

  /** Partition tokens are hundreds of bytes long, so offsets refer to work by a 96-bit digest. */
  static String idOf(String name) {
    byte[] digest = Hashing.sha256().hashString(name, UTF_8).asBytes();
    return Base64.getUrlEncoder().encodeToString(Arrays.copyOf(digest, 12));
  }
}
