package dev.spanline.datastream;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.spanline.datastream.bucket.Bucket;
import dev.spanline.datastream.bucket.FileGoneException;
import dev.spanline.datastream.config.FilesConfig;
import dev.spanline.datastream.file.EventFiles;
import dev.spanline.datastream.file.FileEvent;
import dev.spanline.datastream.progress.BucketFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one file into batches of records, off the task's thread. */
final class FileReading {
  private static final Logger LOG = LoggerFactory.getLogger(FileReading.class);
  private static final int BATCH_CHARACTERS = 256 << 10;

  /** What Kafka's format adds to a batch of one record. */
  private static final int RECORD_OVERHEAD = 100;

  /** Spelled with spaces or escapes, an event is longer in its file than in its record. */
  private static final long JSON_ALLOWANCE = 16 << 20;

  /** A record without its offset. */
  record Text(String topic, String key, String value) {}

  /** Only a file with no records at all has an empty last batch, which could carry no offset. */
  interface Batches {
    void accept(List<Text> batch, boolean last);
  }

  private final String url;
  private final String topic;
  private final String errorsTopic;
  private final int maxEventBytes;
  private final FilesMetrics metrics;
  private final Batches out;
  private List<Text> batch = new ArrayList<>();
  private long characters;

  FileReading(FilesConfig config, String name, FilesMetrics metrics, Batches out) {
    this.url = config.path().url(name);
    this.topic = config.text(FilesConfig.TOPIC);
    this.errorsTopic = config.text(FilesConfig.ERRORS_TOPIC);
    this.maxEventBytes = config.maxEventBytes();
    this.metrics = metrics;
    this.out = out;
  }

  void read(Bucket bucket, BucketFile file) {
    try (InputStream in = bucket.open(file)) {
      new EventFiles(url, maxEventBytes + JSON_ALLOWANCE, this::event, this::problem).read(in);
    } catch (FileGoneException e) {
      if (bucket.find(file.name(), null).isEmpty()) {
        gone();
        return;
      }
      warnOfReplacement(url);
    } catch (ConnectException e) {
      throw e;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      throw new ConnectException(
          "%s cannot be read: %s. If it is damaged, replace it or list it in %s."
              .formatted(url, e, FilesConfig.EXCLUDE),
          e);
    }
    out.accept(batch, true);
  }

  /** Reports the file in place of reading it. */
  void gone() {
    problem(
        url
            + ": The file is gone, and may not have been read. Restore it; or backfill its table again, and list the file in datastream.exclude.list.");
    out.accept(batch, true);
  }

  /** Datastream gives a file that it writes a second time the same name. */
  static void warnOfReplacement(String url) {
    LOG.warn("{} was replaced before it had been read. Its new content is read in its place.", url);
  }

  private void event(FileEvent event) {
    long bytes =
        (long) Utils.utf8Length(event.key()) + Utils.utf8Length(event.value()) + RECORD_OVERHEAD;
    if (bytes > maxEventBytes) {
      problem(
          "%s: The event makes a record of %d bytes, and the limit is %d. Raise producer.override.max.request.size (or %s) and the topic's max.message.bytes."
              .formatted(event.place(), bytes, maxEventBytes, FilesConfig.MAX_EVENT_BYTES));
    } else {
      add(new Text(topic, event.key(), event.value()));
      metrics.changes.increment();
    }
  }

  private void problem(String problem) {
    if (errorsTopic.isEmpty()) {
      throw new ConnectException(
          "%s Repair that and restart the task, or set %s to report such places and go on."
              .formatted(problem, FilesConfig.ERRORS_TOPIC));
    }
    metrics.unreadable(problem, errorsTopic);
    add(
        new Text(
            errorsTopic,
            url,
            JsonNodeFactory.instance
                .objectNode()
                .put("format", 1)
                .put("object", url)
                .put("problem", problem)
                .toString()));
  }

  private void add(Text text) {
    if (characters >= BATCH_CHARACTERS) {
      out.accept(batch, false);
      batch = new ArrayList<>();
      characters = 0;
    }
    batch.add(text);
    characters += text.value().length();
  }
}
