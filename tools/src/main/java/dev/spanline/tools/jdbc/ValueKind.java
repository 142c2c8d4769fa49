package dev.spanline.tools.jdbc;

/** What a source column holds. Values are read as text: each constant shows its spelling. */
public enum ValueKind {
  /** {@code true} or {@code false}. */
  BOOLEAN,
  INTEGER,
  /** MySQL's BIGINT UNSIGNED. */
  UNSIGNED,
  DECIMAL,
  FLOAT,
  DOUBLE,
  TEXT,
  /** Members with commas between. */
  SET,
  /** In base64. */
  BYTES,
  /** In base64, with the high byte first. */
  BITS,
  JSON,
  /** ISO 8601, or an infinity. */
  DATE,
  /** ISO 8601 with a Z, also for a type without a time zone; or an infinity. */
  TIMESTAMP,
  /** {@code -838:59:59.5}. */
  TIME,
  /** Debezium gives it a form of its own, as for geometry, or none. It is not read. */
  OTHER
}
