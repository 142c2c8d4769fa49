package dev.spanline.common.spanner;

import java.util.List;

/** A secondary index in which no two rows have the same values of {@code columns}. */
public record UniqueIndex(String name, List<Column> columns) {}
