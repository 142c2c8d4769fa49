package dev.spanline.sink.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.spanline.sink.kind.Emission;
import dev.spanline.sink.kind.EnvelopeRules;
import dev.spanline.sink.kind.SourcePosition;
import java.util.UUID;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Makes up keys for the rows of tables that have none. A repeat of an event gets the same key, also
 * in every later release, since tables store them.
 */
final class SyntheticKeys {
  /** The first row that had an id, of those that share a place in the log. */
  private record Holder(long content, long totalOrder) {}

  private final Cache<String, Holder> recent =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(20_000).build();

  /** {@code fromSession} tables keep the ids that release 0.1.0 gave their rows. */
  String idOf(SinkRecord record, ChangeEvent event, boolean fromSession) {
    SourcePosition at = event.row().position();
    if (!at.eventId().isEmpty()) {
      return at.eventId();
    }
    Emission sent = at.emission();
    boolean inBinlog = at.kind().rules() instanceof EnvelopeRules rules && rules.readsBinlog();
    if (sent == null || at.snapshot() || (fromSession && !inBinlog)) {
      return id(
          record.originalTopic(), record.originalKafkaPartition(), record.originalKafkaOffset());
    }
    long content = Cell.hash(event.row().cells());
    String id =
        fromSession
            ? id(event.stream(), at.log(), at.offset(), at.sequence())
            : id(
                event.stream(),
                event.table(),
                at.log(),
                at.offset(),
                at.sequence(),
                at.millis(),
                content);
    // The rows of a compressed transaction, or of PostgreSQL's COPY, can share all of that.
    Holder first =
        recent
            .asMap()
            .computeIfAbsent(event.table() + id, unused -> new Holder(content, sent.totalOrder()));
    long distance = Math.max(0, sent.totalOrder() - first.totalOrder());
    return first.content() == content && distance == 0 ? id : id(id, content, distance);
  }

  /** Names the shadow row that holds the position of the source table's newest snapshot. */
  static String markerOf(ChangeEvent event) {
    return id("snapshot", event.stream(), event.table());
  }

  private static String id(Object... identity) {
    return UUID.nameUUIDFromBytes(Joiner.on('/').join(identity).getBytes(UTF_8)).toString();
  }
}
