package dev.spanline.source.publish;

/**
 * What a data change record says about its transaction and its own place in it.
 *
 * @param time the commit timestamp
 * @param sequence the record's sequence, as Spanner spells it
 */
public record RecordHeader(
    long time,
    String transaction,
    String sequence,
    boolean lastInPartition,
    long records,
    long partitions,
    String tag,
    boolean system,
    String captureType) {}
