package dev.spanline.bigquery.write;

import dev.spanline.bigquery.row.Destination;
import dev.spanline.bigquery.schema.TableSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A task's lanes, each opened at its table's first row and closed when it has long had none. */
final class Lanes {
  private static final Duration IDLE = Duration.ofHours(1);

  /** Opening a lane again costs a new stream and a scan of its table. */
  private static final Duration IDLE_EXACTLY_ONCE = Duration.ofDays(2);

  private final Map<Destination, Lane> lanes = new LinkedHashMap<>();
  private final Services services;
  private final boolean exactlyOnce;

  Lanes(Services services, boolean exactlyOnce) {
    this.services = services;
    this.exactlyOnce = exactlyOnce;
  }

  void add(HeldRow row, long now) {
    lanes.computeIfAbsent(row.encoded().destination(), this::open).add(row, now);
  }

  Collection<Lane> all() {
    return lanes.values();
  }

  Set<Destination> destinations() {
    return lanes.keySet();
  }

  void closeLongIdle(long now) {
    long limit = (exactlyOnce ? IDLE_EXACTLY_ONCE : IDLE).toNanos();
    close(all().stream().filter(lane -> lane.isIdle() && now - lane.lastFed() > limit).toList());
  }

  /** Closes the half of the idle lanes that has been idle for longest. */
  void makeRoom() {
    List<Lane> idle =
        all().stream()
            .filter(Lane::isIdle)
            .sorted(Comparator.comparingLong(Lane::lastFed))
            .toList();
    close(idle.subList(0, (idle.size() + 1) / 2));
  }

  private void close(List<Lane> idle) {
    idle.forEach(Lane::close);
    all().removeIf(Set.copyOf(idle)::contains);
  }

  private Lane open(Destination destination) {
    TableSpec spec = destination.spec();
    Delivery delivery =
        exactlyOnce && !spec.currentState()
            ? new ExactlyOnce(services.bigQuery(), spec.id())
            : new Delivery.AtLeastOnce(spec.id().defaultStream());
    return new Lane(destination, delivery, services);
  }
}
