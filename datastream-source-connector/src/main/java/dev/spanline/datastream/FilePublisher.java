package dev.spanline.datastream;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.spanline.common.Threads;
import dev.spanline.common.config.TaskConfigs;
import dev.spanline.datastream.bucket.Bucket;
import dev.spanline.datastream.config.FilesConfig;
import dev.spanline.datastream.progress.BucketFile;
import dev.spanline.datastream.progress.Ledger;
import dev.spanline.datastream.progress.Listing;
import dev.spanline.datastream.progress.SlotOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * A running task. Other threads list, listen and read, and put what follows from it in one bounded
 * queue of steps. The task's thread takes those in turn, so that it alone gives out offsets.
 */
final class FilePublisher implements FileFinder.Listener, AutoCloseable {
  private static final int QUEUED_STEPS = 64;
  private static final int QUEUED_CHARACTERS = 2 << 20;
  private static final int MOST_REMEMBERED = 250_000;
  private static final long POLL_MILLIS = 100;

  private final FilesConfig config;
  private final long start;
  private final Ledger ledger;
  private final FilesMetrics metrics;
  private final Bucket bucket;
  private final FileFinder finder;
  private final BlockingQueue<Runnable> steps = new ArrayBlockingQueue<>(QUEUED_STEPS);
  private final Semaphore room = new Semaphore(QUEUED_CHARACTERS, true);
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Threads.daemons("spanline-files-%d"));

  /** From a file's admission until Kafka has its last record. Metrics read it too. */
  private final ConcurrentNavigableMap<BucketFile, Delivery> deliveries =
      new ConcurrentSkipListMap<>(BucketFile.OLDEST_FIRST);

  private final Queue<BucketFile> unread = new PriorityQueue<>(BucketFile.OLDEST_FIRST);
  private List<SourceRecord> records = new ArrayList<>();
  private int reading;
  private volatile long leftByListing;

  FilePublisher(Map<String, String> settings, OffsetStorageReader offsets) {
    config = new FilesConfig(settings);
    start = config.start();
    ledger = new Ledger(storedOffsets(settings, offsets), start, MOST_REMEMBERED);
    metrics =
        new FilesMetrics(settings, () -> deliveries.size() + leftByListing, this::oldestWaiting);
    try {
      bucket = new Bucket(config, metrics::retrying);
      finder = new FileFinder(config, bucket, ledger, this);
    } catch (RuntimeException e) {
      metrics.close();
      throw e;
    }
    finder.start(this::inBackground);
  }

  List<SourceRecord> poll() throws InterruptedException {
    finder.listIfDue(deliveries.size(), this::inBackground);
    Runnable step = steps.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
    for (int left = QUEUED_STEPS; step != null; step = --left > 0 ? steps.poll() : null) {
      step.run();
    }
    for (; reading < config.getInt(FilesConfig.CONCURRENCY) && !unread.isEmpty(); reading++) {
      read(unread.remove());
    }
    List<SourceRecord> made = records;
    records = new ArrayList<>();
    return made;
  }

  @Override
  public void listed(Listing listing, long startMillis) {
    onTasksThread(
        () -> {
          ledger.admit(listing).forEach(this::enqueue);
          leftByListing = listing.left();
          metrics.listedMillis.set(startMillis);
          finder.admitted(listing);
        });
  }

  @Override
  public void notified(BucketFile file, boolean late, Runnable acknowledge) {
    onTasksThread(
        () -> {
          if (ledger.admit(file) || (late && !deliveries.containsKey(file))) {
            enqueue(file);
          }
          Delivery delivery = deliveries.get(file);
          if (delivery == null) {
            acknowledge.run();
          } else {
            delivery.whenEnded(acknowledge);
          }
        });
  }

  @Override
  public void gone(String name, Runnable acknowledge) {
    Delivery report = new Delivery();
    report.whenEnded(acknowledge);
    new FileReading(
            config,
            name,
            metrics,
            (batch, last) -> onTasksThread(() -> publish(name, report, batch, last, () -> {})))
        .gone();
  }

  @Override
  public void retrying(String failure) {
    metrics.retrying(failure);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    finder.close();
    metrics.close();
  }

  private void enqueue(BucketFile file) {
    Delivery delivery = new Delivery();
    deliveries.put(file, delivery);
    delivery.whenEnded(
        () -> {
          deliveries.remove(file, delivery);
          metrics.files.increment();
        });
    unread.add(file);
  }

  private void read(BucketFile file) {
    Delivery delivery = requireNonNull(deliveries.get(file));
    Runnable finish =
        () -> {
          ledger.finish(file);
          reading--;
        };
    FileReading.Batches out =
        (batch, last) -> {
          int characters =
              (int)
                  Math.min(
                      QUEUED_CHARACTERS,
                      batch.stream().mapToLong(text -> text.value().length()).sum());
          reserve(characters);
          onTasksThread(
              () -> {
                room.release(characters);
                publish(file.name(), delivery, batch, last, finish);
              });
        };
    inBackground(() -> new FileReading(config, file.name(), metrics, out).read(bucket, file));
  }

  /** Connect stores an offset only once Kafka has every record of that slot up to it. */
  private void publish(
      String name, Delivery delivery, List<FileReading.Text> batch, boolean last, Runnable finish) {
    Map<String, Object> slot =
        SlotOffset.key(config.path().toString(), start, SlotOffset.slotOf(name));
    Map<String, Object> before = ledger.offset(name).toMap();
    if (last) {
      finish.run();
    }
    for (int i = 0; i < batch.size(); i++) {
      records.add(
          new FileRecord(
              slot,
              i == batch.size() - 1 ? ledger.offset(name).toMap() : before,
              batch.get(i),
              delivery));
    }
    delivery.made(batch.size(), last);
  }

  private void reserve(int characters) {
    try {
      room.acquire(characters);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("The task is stopping.", e);
    }
  }

  private void inBackground(Runnable work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (RuntimeException | Error e) {
            onTasksThread(
                () -> {
                  throw e instanceof ConnectException known ? known : new ConnectException(e);
                });
          }
        });
  }

  /**
   * Waits for room, until the task stops. A step that was dropped before then would lose records.
   */
  private void onTasksThread(Runnable step) {
    boolean interrupted = false;
    for (boolean queued = false; !queued && !threads.isShutdown(); ) {
      try {
        queued = steps.offer(step, POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private long oldestWaiting() {
    Map.Entry<BucketFile, Delivery> oldest = deliveries.firstEntry();
    return oldest == null ? Long.MAX_VALUE : oldest.getKey().created();
  }

  private Map<Integer, SlotOffset> storedOffsets(
      Map<String, String> settings, OffsetStorageReader offsets) {
    Map<Integer, Map<String, Object>> keys = new HashMap<>();
    for (int slot = TaskConfigs.taskNumber(settings);
        slot < SlotOffset.SLOTS;
        slot += TaskConfigs.taskCount(settings)) {
      keys.put(slot, SlotOffset.key(config.path().toString(), start, slot));
    }
    Map<Map<String, Object>, Map<String, Object>> stored = offsets.offsets(keys.values());
    return Maps.toMap(
        keys.keySet(),
        slot -> {
          Map<String, Object> offset = stored.get(keys.get(slot));
          return offset == null ? SlotOffset.NONE : SlotOffset.parse(offset);
        });
  }
}
