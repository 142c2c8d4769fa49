package dev.spanline.datastream.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Comparator;

/**
 * One generation of an object.
 *
 * @param created by Cloud Storage's clock, in milliseconds since 1970
 * @param size as it is stored, so before any gzip is undone
 */
public record BucketFile(String name, long generation, long created, long size) {
  public static final Comparator<BucketFile> OLDEST_FIRST =
      Comparator.comparingLong(BucketFile::created)
          .thenComparing(BucketFile::name)
          .thenComparingLong(BucketFile::generation);

  /** Stored offsets hold sums of these, so the hash must not change. */
  long fingerprint() {
    return Hashing.murmur3_128()
        .newHasher()
        .putString(name, UTF_8)
        .putLong(generation)
        .hash()
        .asLong();
  }
}
