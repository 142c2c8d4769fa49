package dev.spanline.source.lineage;

import java.util.List;
import java.util.Map;

/**
 * The whole state of one task, which is its one offset in Connect. Every record of the task carries
 * the state as of that record, under the same source partition, so a stored state proves that all
 * records before it are in Kafka. Tasks learn of each other from stored states alone.
 *
 * @param watermark every change up to this time is published, whichever task had it
 */
record TaskState(
    EpochSettings settings, long epoch, long watermark, List<Work> work, Handovers handovers) {

  static TaskState empty(EpochSettings settings, long epoch) {
    return new TaskState(settings, epoch, 0, List.of(), Handovers.finishedOnly(Map.of()));
  }
}
