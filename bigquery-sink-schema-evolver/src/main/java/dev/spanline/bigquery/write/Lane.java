package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.ApiFailure;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.row.Destination;
import dev.spanline.bigquery.schema.Binding;
import dev.spanline.bigquery.schema.Shape;
import dev.spanline.bigquery.schema.TableId;
import dev.spanline.bigquery.write.Appender.FailedAppends;
import dev.spanline.bigquery.write.Delivery.Admission;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.HeldRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets the rows of one table written. It never blocks: {@link #advance} does what can be done now.
 * A lane either has appends in flight or one blocking step in the background, never both.
 */
final class Lane implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lane.class);
  private static final int MAX_APPENDS_IN_FLIGHT = 8;
  private static final int BATCH_BYTES = 2 << 20;

  /** Fewer rows than this wait for company while an append is in flight. */
  private static final int PIPELINED_ROWS = 100;

  /** When fewer rows than this are all refused, that says little about their table. */
  private static final int TELLING_ROWS = 3;

  private final Backlog backlog = new Backlog();
  private final Set<TopicPartition> partitions = new HashSet<>();
  private final TableId table;
  private final Services services;
  private final Delivery delivery;
  private final Appender appender;
  private final TableRetries stall;
  private final CachedTable known;
  private final BackgroundCall step;

  /** Present while a search for bad rows goes on, with one descriptor and one append at a time. */
  private @Nullable BadRowSearch suspects;

  private boolean holdsRevoked;
  private long weight;
  private long lastFed;

  Lane(Destination destination, Delivery delivery, Services services) {
    this.table = destination.spec().id();
    this.services = services;
    this.delivery = delivery;
    this.appender = new Appender(services, delivery.usesOffsets());
    this.stall = new TableRetries(table, services.retryTimeout(), services.clock());
    this.known = new CachedTable(destination);
    this.step = new BackgroundCall(services.background(), this::retryLater);
  }

  void add(HeldRow row, long now) {
    lastFed = now;
    backlog.add(row);
    weight += row.weight();
    partitions.add(row.source().partition());
  }

  /** Throws if the table cannot be written. */
  void advance() {
    step.handleIfDone();
    FailedAppends failed = appender.collect(this::written);
    if (failed != null) {
      backlog.putBack(failed.batches());
      recover(failed.failure(), failed.batches().get(0));
    }
    if (holdsRevoked && !isWorking()) {
      holdsRevoked = false;
      remove(row -> row.source().isRevoked());
    }
    if (backlog.nextFailed() == null && !isWorking()) {
      suspects = null;
    }
    boolean more = true;
    while (more && maySend()) {
      more = sendNext();
    }
    if (weight == 0) {
      partitions.clear();
      stall.end();
    } else {
      stall.watch(this::awaited);
    }
  }

  /** Says whose answer is due, if any. */
  private String awaited() {
    String appends = services.bigQuery().write().address();
    if (step.isRunning()) {
      String rest = services.bigQuery().rest().address();
      return "It waits for BigQuery to answer a call or end a query, at %s or %s."
          .formatted(rest, appends);
    }
    return isWorking() ? "It waits for BigQuery to answer an append, at " + appends + "." : "";
  }

  private boolean maySend() {
    if (step.isRunning() || backlog.isEmpty() || holdsRevoked || !appender.isHealthy()) {
      return false;
    }
    int inFlight = appender.appendsInFlight();
    return inFlight == 0
        ? stall.mayTry()
        : !stall.isOn()
            && suspects == null
            && inFlight < MAX_APPENDS_IN_FLIGHT
            && (backlog.nextFailed() != null || backlog.looseRows() >= PIPELINED_ROWS);
  }

  /** Returns false if the lane has to wait. */
  private boolean sendNext() {
    if (!known.takes(backlog.nextShape())) {
      return !isWorking() && rebind();
    }
    Binding bound = known.binding();
    int before = backlog.looseRows();
    Batch batch = backlog.nextFailed() == null ? cut(bound) : backlog.takeFailed();
    if (!batch.rows().isEmpty()) {
      appender.send(batch, delivery.stream(), bound);
      return true;
    }
    HeldRow unprepared = backlog.looseRows() == before ? backlog.nextLoose() : null;
    if (unprepared != null && !isWorking()) {
      Set<TopicPartition> assignment = Set.copyOf(services.assignment().get());
      step.start(() -> delivery.prepare(unprepared.source(), assignment, bound.tableCreated()));
    }
    return unprepared == null;
  }

  /** Returns false if that takes a look at the table. */
  private boolean rebind() {
    suspects = null;
    if (known.widen(backlog)) {
      return true;
    }
    TableKeeper.Need need = known.needFor(backlog);
    step.start(() -> services.tables().prepare(need), this::bind);
    return false;
  }

  /** Takes loose rows for as long as they can share an append. */
  private Batch cut(Binding bound) {
    List<HeldRow> rows = new ArrayList<>();
    Shape covered = null;
    long bytes = 0;
    for (HeldRow row = backlog.nextLoose(); row != null; row = backlog.nextLoose()) {
      Shape shape = row.encoded().shape();
      boolean fits = rows.isEmpty() || bytes + row.size() <= BATCH_BYTES;
      if (!fits || !(shape.equals(covered) || bound.shape().covers(shape))) {
        break;
      }
      covered = shape;
      Admission verdict = delivery.admit(row);
      if (verdict == Admission.UNPREPARED) {
        break;
      }
      backlog.takeLoose();
      if (verdict == Admission.ALREADY_WRITTEN) {
        weight -= row.weight();
        services.rowsSkipped().increment();
        stall.progress();
      } else if (row.encoded().incompleteKey() && bound.naturalKey()) {
        weight -= row.weight();
        reject(
            row,
            "its key has a NULL part",
            "Drop the table, and the sink will create one that takes such keys.");
      } else {
        rows.add(row);
        bytes += row.size();
      }
    }
    return new Batch(rows, false);
  }

  private void bind(Binding fresh) {
    if (known.learn(fresh)) {
      LOG.warn("The table {} was dropped and made again, without its earlier rows.", table);
      appender.close();
      restartDelivery();
    }
  }

  private void written(Batch batch) {
    batch.rows().forEach(row -> weight -= row.weight());
    services.rowsWritten().add(batch.rows().size());
    if (suspects != null) {
      suspects.written();
    }
    stall.end();
  }

  private void recover(ApiFailure failure, Batch batch) {
    List<HeldRow> rows = batch.rows();
    if (failure.kind() == Kind.TOO_LARGE && rows.get(0).size() > BATCH_BYTES) {
      rejectRows(batch, Map.of(0, "it is larger than one request may be"));
    } else if (!failure.rowProblems().isEmpty() && !known.areRowErrorsTrusted()) {
      checkBeforeTrustingRowErrors();
    } else if (failure.kind() == Kind.BAD_ROWS) {
      rejectRows(batch, failure.rowProblems());
    } else if (failure.kind() == Kind.INVALID && (suspects != null || stall.refusals() > 0)) {
      search(failure, batch);
    } else {
      // A stream may refuse new connections for as long as it takes a dead one for live.
      if (failure.kind() == Kind.NOT_FOUND
          || (failure.kind() == Kind.REFUSED && stall.refusals() > 0)) {
        restartDelivery();
      }
      retryLater(failure);
    }
  }

  /** Sends a refused batch again in parts, to learn whether a row or the table is at fault. */
  private void search(ApiFailure failure, Batch batch) {
    if (delivery.usesOffsets() && backlog.hasMaybeWritten()) {
      // Parts would take other offsets than the whole, which may yet land.
      restartDelivery();
      return;
    }
    BadRowSearch search = suspects == null ? startSearch() : suspects;
    Map<Integer, String> guilty = search.refused(batch.rows(), failure);
    if (!guilty.isEmpty()) {
      rejectRows(batch, guilty);
    } else if (search.isHopeless(backlog.failedRows())) {
      giveUpSearch(failure);
    } else if (batch.rows().size() == 1) {
      backlog.putLast(List.of(backlog.takeFailed()));
    } else {
      List<HeldRow> rows = backlog.takeFailed().rows();
      List<Batch> parts =
          BadRowSearch.split(rows, ThreadLocalRandom.current().nextInt(rows.size()));
      backlog.putBack(parts.subList(0, 1));
      backlog.putLast(parts.subList(1, parts.size()));
    }
  }

  /** Rows that have come since the refusal join the search, as they may show that appends work. */
  private BadRowSearch startSearch() {
    known.widen(backlog);
    Batch later = cut(known.binding());
    if (!later.rows().isEmpty()) {
      backlog.putLast(List.of(later));
    }
    suspects = new BadRowSearch();
    return suspects;
  }

  private void giveUpSearch(ApiFailure failure) {
    // The first time round, the fault may still be the stream's.
    if (stall.refusals() <= 1 || backlog.failedRows() + backlog.looseRows() >= TELLING_ROWS) {
      restartDelivery();
      retryLater(failure);
    } else {
      HeldRecord first = Objects.requireNonNull(backlog.nextFailed()).rows().get(0).source();
      String reason =
          "The row of offset %d of %s is refused, and only further rows can show whether it or the table is at fault. %s"
              .formatted(first.offset(), first.partition(), failure.reason());
      retryLater(new ApiFailure(Kind.TRANSIENT, reason));
      known.invalidate();
    }
  }

  private void checkBeforeTrustingRowErrors() {
    Binding bound = known.binding();
    // A connection may keep the schema that it was opened with.
    appender.close();
    step.start(() -> services.tables().confirm(table, bound), confirmed -> known.trustRowErrors());
  }

  private void rejectRows(Batch batch, Map<Integer, String> problems) {
    Set<HeldRow> bad = Collections.newSetFromMap(new IdentityHashMap<>());
    problems.forEach(
        (index, problem) -> {
          bad.add(batch.rows().get(index));
          reject(
              batch.rows().get(index),
              problem,
              "Repair the value, or list its column in ignored.columns.");
        });
    remove(bad::contains);
    stall.end();
  }

  private void reject(HeldRow row, String problem, String remedy) {
    String cause = "The table " + table + " does not take its row: " + problem + ".";
    services.rejections().add(row.source(), new BadRecordException(cause, remedy));
  }

  private void retryLater(ApiFailure failure) {
    stall.note(failure);
    services.retries().increment();
    appender.close();
    switch (failure.kind()) {
      case STREAM_ENDED, OFFSET_TAKEN, OFFSET_AHEAD -> restartDelivery();
      case DENIED -> step.start(() -> services.bigQuery().permissions().checkAppend(table));
      default -> {}
    }
    if (failure.kind() != Kind.TRANSIENT) {
      known.invalidate();
    }
  }

  private void remove(Predicate<HeldRow> unwanted) {
    if (backlog.remove(unwanted, row -> weight -= row.weight())) {
      restartDelivery();
    }
  }

  private void restartDelivery() {
    suspects = null;
    delivery.restart();
    backlog.dissolve();
  }

  /** Call this after marking records as revoked. */
  void dropRevoked() {
    holdsRevoked = rows().anyMatch(row -> row.source().isRevoked());
  }

  Stream<HeldRow> rows() {
    return Stream.concat(appender.rows(), backlog.rows());
  }

  /** The heap that its rows keep in use. */
  long weight() {
    return weight;
  }

  /** The Kafka partitions that have fed it since it was last empty. */
  Set<TopicPartition> partitions() {
    return partitions;
  }

  long lastFed() {
    return lastFed;
  }

  TableRetries stall() {
    return stall;
  }

  /** Whether it can be closed without losing anything but what it knows of its table. */
  boolean isIdle() {
    return weight == 0 && !isWorking();
  }

  /** Whether an answer from BigQuery is due. */
  boolean isWorking() {
    return step.isRunning() || appender.appendsInFlight() > 0;
  }

  @Override
  public void close() {
    appender.close();
  }
}
