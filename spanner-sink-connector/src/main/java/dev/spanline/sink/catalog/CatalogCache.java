package dev.spanline.sink.catalog;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.InformationSchema;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Keeps the target's catalog, and reads it again when it may be stale. Not thread-safe. */
public final class CatalogCache implements LiveCatalog {
  private final SchemaSource source;
  private final Duration maxAge;
  private final InstantSource clock;
  private final Runnable onChange;
  private @Nullable InformationSchema rows;
  private @Nullable Catalog catalog;
  private Instant expiry = Instant.MIN;
  private boolean readInThisPoll;
  private @Nullable Set<String> qualifiedInThisPoll;

  public CatalogCache(
      SchemaSource source, Duration maxAge, InstantSource clock, Runnable onChange) {
    this.source = source;
    this.maxAge = maxAge;
    this.clock = clock;
    this.onChange = onChange;
  }

  /** Call this before decoding the records of a poll. */
  public void beginPoll() {
    readInThisPoll = false;
    qualifiedInThisPoll = null;
    if (clock.instant().isAfter(expiry)) {
      refreshed();
    }
  }

  /** Makes the next poll read the schema. */
  public void expire() {
    expiry = Instant.MIN;
  }

  /** Whether the catalog must not be used before the next poll. */
  public boolean isExpired() {
    return expiry.equals(Instant.MIN);
  }

  @Override
  public Catalog current() {
    return catalog == null ? refreshed() : catalog;
  }

  @Override
  public Catalog refreshed() {
    if (catalog != null && readInThisPoll) {
      return catalog;
    }
    InformationSchema read = source.schema();
    readInThisPoll = true;
    expiry = clock.instant().plus(maxAge);
    if (catalog == null || !read.equals(rows)) {
      if (catalog != null) {
        onChange.run();
      }
      rows = read;
      catalog = read.toCatalog();
    }
    return catalog;
  }

  @Override
  public boolean exists(String qualifiedName) {
    if (readInThisPoll) {
      return current().table(qualifiedName) != null;
    }
    if (qualifiedInThisPoll == null) {
      Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      names.addAll(source.qualifiedTables());
      qualifiedInThisPoll = names;
    }
    return qualifiedInThisPoll.contains(qualifiedName);
  }
}
