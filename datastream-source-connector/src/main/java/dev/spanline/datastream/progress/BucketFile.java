package dev.spanline.datastream.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * One generation of an object.
 *
 * @param created by Cloud Storage's clock, in milliseconds since 1970
 * @param size as it is stored, so before any gzip is undone
 * @param crc32c of those bytes, in base64
 */
public record BucketFile(
    String name, long generation, long created, long size, @Nullable String crc32c) {
  public static final Comparator<BucketFile> OLDEST_FIRST =
      Comparator.comparingLong(BucketFile::created)
          .thenComparing(BucketFile::name)
          .thenComparingLong(BucketFile::generation);

  /** Stored offsets hold sums of these, so the hash must not change. */
  static long fingerprint(String name, long generation) {
    return Hashing.murmur3_128()
        .newHasher()
        .putString(name, UTF_8)
        .putLong(generation)
        .hash()
        .asLong();
  }
}
