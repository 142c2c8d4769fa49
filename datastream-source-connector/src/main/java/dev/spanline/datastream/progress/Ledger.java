package dev.spanline.datastream.progress;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Which of a task's files are published. It goes by the time at which a file was created, because
 * names follow the source database's clock and so tell nothing of what is new.
 */
public final class Ledger {
  private final Map<Integer, Slot> slots = new HashMap<>();
  private final long resumedAt;

  /**
   * Resumes from stored offsets.
   *
   * @param stored the offset of each slot that the task owns
   * @param start files created before this time count as published
   * @param mostRemembered how many published files to know one by one
   */
  public Ledger(Map<Integer, SlotOffset> stored, long start, int mostRemembered) {
    resumedAt = stored.values().stream().mapToLong(SlotOffset::through).max().orElse(-1);
    stored.forEach(
        (number, offset) ->
            slots.put(
                number, new Slot(offset, start, Math.max(1, mostRemembered / stored.size()))));
  }

  /** The latest creation time that the stored offsets knew of; negative if there were none. */
  public long resumedAt() {
    return resumedAt;
  }

  public boolean owns(String name) {
    return slots.containsKey(SlotOffset.slotOf(name));
  }

  /** Finds out which recent files the stored offsets stand for. Comes before any other change. */
  public void recall(Iterable<BucketFile> bucket) {
    if (slots.values().stream().anyMatch(Slot::hasFilesToRecall)) {
      for (BucketFile file : bucket) {
        if (owns(file.name())) {
          slotOf(file.name()).recall(file);
        }
      }
      slots.values().forEach(Slot::endRecall);
    }
  }

  /** Whether the file is this task's, and neither published nor admitted. */
  public synchronized boolean isNew(BucketFile file) {
    Slot slot = slots.get(SlotOffset.slotOf(file.name()));
    return slot != null && slot.isNew(file);
  }

  /** Whether this generation is among the files that were published lately. */
  public synchronized boolean remembers(String name, long generation) {
    return slotOf(name).remembers(BucketFile.fingerprint(name, generation));
  }

  /** Whether the file is to be read. If so, no offset passes it until it is finished. */
  public synchronized boolean admit(BucketFile file) {
    return slotOf(file.name()).admit(file);
  }

  /** Admits the files of a listing, and gives those that are still new. */
  public synchronized List<BucketFile> admit(Listing listing) {
    List<BucketFile> admitted = listing.files().stream().filter(this::admit).toList();
    slots.values().forEach(slot -> slot.listedThrough(listing.completeThrough()));
    return admitted;
  }

  /** From now on, offsets may go only with the file's last record or later ones. */
  public synchronized void finish(BucketFile file) {
    slotOf(file.name()).finish(file);
  }

  /** The offset of the slot that has this name. */
  public synchronized SlotOffset offset(String name) {
    return slotOf(name).offset();
  }

  /** How many published files are known one by one. */
  public synchronized int remembered() {
    return slots.values().stream().mapToInt(Slot::remembered).sum();
  }

  private Slot slotOf(String name) {
    return requireNonNull(slots.get(SlotOffset.slotOf(name)));
  }
}
