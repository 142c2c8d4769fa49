package dev.spanline.tools.jdbc;

/**
 * A column of the source.
 *
 * @param type the database's name for its type, or its elements', in lower case and without sizes
 * @param size the most characters, bytes, bits or digits; 0 if there is no limit
 * @param scale the digits after the point, also of a time's seconds
 * @param large whether the log may leave it out: PostgreSQL's TOAST, or a TEXT or BLOB in MySQL
 */
public record JdbcColumn(
    String name,
    String type,
    ValueKind kind,
    boolean array,
    long size,
    int scale,
    boolean nullable,
    boolean hasDefault,
    boolean generated,
    boolean large) {}
