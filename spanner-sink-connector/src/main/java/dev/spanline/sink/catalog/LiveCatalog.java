package dev.spanline.sink.catalog;

import dev.spanline.common.spanner.Catalog;

/** The target's catalog, which changes while the task runs. */
public interface LiveCatalog {
  /** Costs nothing. It stays the same instance, with the same tables, until the schema changes. */
  Catalog current();

  /**
   * The catalog as of a moment after the record in hand was consumed. Spanner is asked at most once
   * per poll; its failures pass through.
   */
  Catalog refreshed();

  /**
   * Whether a table {@code s.t} exists in a named schema, in any case. The answer is as fresh as
   * {@link #refreshed}, and much cheaper.
   */
  boolean exists(String qualifiedName);
}
