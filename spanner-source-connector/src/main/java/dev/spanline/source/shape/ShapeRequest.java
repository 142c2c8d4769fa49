package dev.spanline.source.shape;

import dev.spanline.source.parse.RecordColumns;

/**
 * Asks for the shape of a record's table.
 *
 * @param time the record's commit timestamp
 * @param readSince the time from which the record's partition has been read without a break
 */
public record ShapeRequest(RecordColumns columns, long time, long readSince) {}
