package dev.spanline.sandbox.bench.side;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.spanline.sandbox.bench.rig.Rig;
import dev.spanline.sandbox.bench.rig.Side;
import dev.spanline.sandbox.demo.SampleConfig;
import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.stack.Connector;
import dev.spanline.sandbox.storage.StorageStandIn;
import dev.spanline.sandbox.workload.Shape;
import dev.spanline.sandbox.workload.Workload;
import dev.spanline.tools.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Datastream's JSON files on their way to a topic, by the connector or by {@code load}. */
public final class BucketSide implements Side {
  private static final String BUCKET = "bench";

  private final Rig rig;
  private final String name = Rig.newName();
  private final Workload workload = new Workload(Shape.USUAL);
  private final int eventsPerFile;
  private final Backlog backlog;
  private final Path root;
  private final StorageStandIn storage;
  private final @Nullable Connector connector;
  private Path staged;

  /** Files are dated as if the stream wrote one in each {@code fileInterval}. */
  public BucketSide(Rig rig, int eventsPerFile, boolean byConnector, Duration fileInterval) {
    this.rig = rig;
    this.eventsPerFile = eventsPerFile;
    backlog = Backlog.ofOneTopic(rig);
    root = rig.stack().temporaryFolder();
    staged = root;
    AtomicLong files = new AtomicLong();
    storage =
        new StorageStandIn(
            0, root, () -> Instant.now().plus(fileInterval.multipliedBy(files.incrementAndGet())));
    rig.stack().atClose(storage);
    storage.bucket(BUCKET);
    Map<String, String> settings =
        new HashMap<>(SampleConfig.read("datastream-source.json").config());
    settings.putAll(
        Map.of(
            "datastream.path",
            "gs://" + BUCKET,
            "topic",
            backlog.names(),
            "storage.emulator.host",
            storage.address(),
            "datastream.list.interval.ms",
            fileInterval.isZero() ? "200" : "5000"));
    connector = byConnector ? rig.deploy(name, settings) : null;
  }

  @Override
  public void load(long from, long until) {
    try {
      staged = Files.createDirectory(root.resolve("from-" + from));
      for (long first = from; first < until; first += eventsPerFile) {
        List<String> lines =
            LongStream.range(first, Math.min(first + eventsPerFile, until))
                .mapToObj(change -> new String(DatastreamEvents.json(workload, change), UTF_8))
                .toList();
        Files.write(staged.resolve("%09d.jsonl".formatted(first)), lines);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void release() {
    if (connector != null) {
      try {
        Files.move(staged, storage.bucket(BUCKET).resolve(staged.getFileName()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    } else if (Main.commandLine()
            .setOut(new PrintWriter(Writer.nullWriter()))
            .execute(
                "load",
                "--bootstrap-server",
                rig.stack().topics().bootstrapServers(),
                "--topic",
                backlog.names(),
                staged.toString())
        != 0) {
      throw new SandboxException("load failed.");
    }
  }

  @Override
  public boolean hasReached(long until) {
    return backlog.size() >= until;
  }

  @Override
  public void requireHealthy() {
    if (connector != null) {
      connector.requireHealthy();
    }
  }

  /** Files are read side by side, so there is no order to check. */
  @Override
  public void check(long until) {
    Set<HashCode> missing =
        LongStream.range(0, until)
            .mapToObj(
                change -> Hashing.murmur3_128().hashBytes(DatastreamEvents.json(workload, change)))
            .collect(Collectors.toCollection(HashSet::new));
    backlog.forEach(record -> missing.remove(Hashing.murmur3_128().hashBytes(record.value())));
    if (!missing.isEmpty() || backlog.size() != until) {
      throw new SandboxException(
          "Wrong result: %d records for %d events, of which %d are missing."
              .formatted(backlog.size(), until, missing.size()));
    }
  }

  /** The size of the connector's offsets, as the REST API gives them. */
  public int offsetBytes() {
    return requireNonNull(connector).call("GET", "/offsets", null).toString().length();
  }

  @Override
  public void close() {
    if (connector != null) {
      connector.close();
    }
    storage.close();
    backlog.close();
  }
}
