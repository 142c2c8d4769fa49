package dev.spanline.datastream;

import dev.spanline.datastream.bucket.Bucket;
import dev.spanline.datastream.bucket.Notifications;
import dev.spanline.datastream.config.FilesConfig;
import dev.spanline.datastream.progress.BucketFile;
import dev.spanline.datastream.progress.Ledger;
import dev.spanline.datastream.progress.Listing;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a task's files, by listing and by notifications, and tells the task's thread of them. */
final class FileFinder implements AutoCloseable {
  /** With more unread files than this, the oldest are read first and the folder is listed again. */
  private static final int MOST_LISTED = 20_000;

  private static final long CLOCK_SLACK_MILLIS = 1_000;
  private static final Logger LOG = LoggerFactory.getLogger(FileFinder.class);

  /** Called on other threads. */
  interface Listener {
    void listed(Listing listing, long startMillis);

    /** {@code late} says that listings may have passed its creation time before it was there. */
    void notified(BucketFile file, boolean late, Runnable acknowledge);

    void gone(String name, Runnable acknowledge);

    void retrying(String failure);
  }

  private final FilesConfig config;
  private final Bucket bucket;
  private final Ledger ledger;
  private final Listener listener;
  private final Listing.Lister lister;
  private final Optional<Notifications> notifications;
  private boolean listing = true;
  private long dueAt;

  FileFinder(FilesConfig config, Bucket bucket, Ledger ledger, Listener listener) {
    this.config = config;
    this.bucket = bucket;
    this.ledger = ledger;
    this.listener = listener;
    lister =
        new Listing.Lister(
            MOST_LISTED,
            config.getLong(FilesConfig.SETTLE),
            () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    notifications =
        config
            .subscription()
            .map(
                name ->
                    new Notifications(
                        config, name, ledger::owns, this::lookUp, listener::retrying));
  }

  void start(Executor background) {
    background.execute(
        () -> {
          ledger.recall(bucket.files());
          notifications.ifPresent(subscription -> background.execute(subscription::follow));
          warnOfGap(list());
        });
  }

  void listIfDue(int waiting, Executor background) {
    if (!listing && waiting < MOST_LISTED / 2 && System.nanoTime() - dueAt >= 0) {
      listing = true;
      background.execute(this::list);
    }
  }

  /** The task's thread has admitted the listing's files. */
  void admitted(Listing done) {
    listing = false;
    dueAt = System.nanoTime() + (done.left() > 0 ? 0 : config.listInterval().toNanos());
  }

  @Override
  public void close() {
    notifications.ifPresent(Notifications::close);
  }

  private Listing list() {
    long start = System.currentTimeMillis();
    Listing found = lister.list(bucket.files(), ledger::isNew);
    listener.listed(found, start);
    return found;
  }

  /** A notification need not carry the creation time, and says nothing of a later deletion. */
  private void lookUp(Notifications.Notice notice) {
    Optional<BucketFile> file = bucket.find(notice.name(), notice.generation());
    if (file.isEmpty()) {
      file = bucket.find(notice.name(), null);
      file.ifPresent(live -> FileReading.warnOfReplacement(config.path().url(live.name())));
    }
    Long generation = notice.generation();
    if (file.isPresent()) {
      long created = file.get().created();
      listener.notified(
          file.get(),
          created >= config.start()
              && notice.time() - created > config.getLong(FilesConfig.SETTLE) + CLOCK_SLACK_MILLIS,
          notice.acknowledge());
    } else if (generation != null && ledger.remembers(notice.name(), generation)) {
      notice.acknowledge().run();
    } else {
      listener.gone(notice.name(), notice.acknowledge());
    }
  }

  /**
   * A listing cannot miss what is deleted, but it can tell that deletion has overtaken the task.
   */
  private void warnOfGap(Listing first) {
    if (ledger.resumedAt() >= 0 && first.oldest() > ledger.resumedAt()) {
      LOG.warn(
          "The task had read up to {}, and {} has no file that old any more. If a lifecycle rule deletes files, newer ones may be gone unread: compare the tables with the source, or backfill them again.",
          Instant.ofEpochMilli(ledger.resumedAt()),
          config.path());
    }
  }
}
