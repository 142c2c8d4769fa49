package dev.spanline.common.spanner;

import java.util.List;

/**
 * A child table's dependence on the primary key of a parent: interleaving, or a foreign key.
 *
 * @param columns the child's columns that hold the parent's key, in the order of that key
 * @param cascades whether deleting a parent row deletes its children
 */
public record Link(
    Table child, List<Column> columns, Table parent, boolean interleaved, boolean cascades) {}
