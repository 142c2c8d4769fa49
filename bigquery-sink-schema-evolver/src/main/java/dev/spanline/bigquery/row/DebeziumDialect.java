package dev.spanline.bigquery.row;

import dev.spanline.bigquery.config.Origin;
import dev.spanline.bigquery.schema.MetadataColumns;
import dev.spanline.common.change.Envelope;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.change.UnavailableValues;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.sink.ResentHeaders;
import dev.spanline.common.sink.UnsettledOffsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The records of Debezium's connectors, with or without schemas. */
final class DebeziumDialect implements Dialect {
  private static final Logger LOG = LoggerFactory.getLogger(DebeziumDialect.class);
  private static final UnavailableValues UNAVAILABLE =
      new UnavailableValues(UnavailableValues.DEFAULT_PLACEHOLDER);
  private static final Set<String> PARTIAL_CAPTURE = Set.of("OLD_AND_NEW_VALUES", "NEW_VALUES");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private static final List<Metadata> COLUMNS =
      List.of(
          Metadata.always(MetadataColumns.OP, Scalars.TEXT, Change::op),
          Metadata.nullable(
              MetadataColumns.SOURCE_TIMESTAMP,
              Scalars.EPOCH_MILLIS,
              c -> c.fromSource(SourceInfo.TS_MS)),
          Metadata.POSITION,
          Metadata.ABSENT_COLUMNS);

  /** A time that falls back by no more than this is taken for a clock that was set back. */
  private static final long CLOCK_STEP_MILLIS = 60_000;

  private record Reading(long offset, long millis) {
    Reading then(Reading next) {
      return next.offset > offset ? new Reading(next.offset, Math.max(millis, next.millis)) : next;
    }
  }

  private final Map<TopicPartition, Reading> latest = new HashMap<>();
  private boolean warnedOfClock;

  void forgetAllBut(Set<TopicPartition> partitions) {
    latest.keySet().retainAll(partitions);
  }

  @Override
  public Origin origin(SinkRecord record, Object source) {
    String schema = Fields.text(source, "schema");
    String table = Fields.text(source, SourceInfo.TABLE);
    boolean qualified = !schema.isEmpty() && !schema.equals("public");
    return new Origin(
        record.topic(),
        Fields.text(source, SourceInfo.DB),
        qualified ? schema + "." + table : table);
  }

  @Override
  public List<String> keyFields(SinkRecord record) {
    return Fields.names(record.key());
  }

  @Override
  public Change read(SinkRecord record, Object source) {
    Object value = record.value();
    String op = Fields.text(value, Envelope.OP);
    Object image =
        Fields.get(value, op.equals(Envelope.OP_DELETE) ? Envelope.BEFORE : Envelope.AFTER);
    // An update of the key becomes a delete and an insert, and that insert has placeholders too.
    List<String> absent =
        op.equals(Envelope.OP_UPDATE) || op.equals(Envelope.OP_CREATE)
            ? Fields.names(image).stream()
                .filter(c -> UNAVAILABLE.isPlaceholder(Fields.get(image, c)))
                .toList()
            : List.of();
    return new Change(record, op, image, absent, source, position(record), record.key());
  }

  @Override
  public boolean allowsEmptyKey() {
    return false;
  }

  @Override
  public List<Metadata> changelogColumns() {
    return COLUMNS;
  }

  @Override
  public boolean replacesRow(Change change, List<String> absent) {
    if (!absent.isEmpty()) {
      throw new BadRecordException(
          "It does not carry the unchanged columns "
              + absent
              + ", which an upsert would overwrite.",
          "Give the table REPLICA IDENTITY FULL, or use Debezium's reselect post processor.");
    }
    if (change.op().equals(Envelope.OP_UPDATE)
        && PARTIAL_CAPTURE.contains(Fields.text(change.source(), SourceInfo.VALUE_CAPTURE_TYPE))) {
      throw new BadRecordException(
          "It shows unchanged columns as NULL, which an upsert would store.",
          "Give the change stream the capture type NEW_ROW.");
    }
    return true;
  }

  /**
   * Each database has its own kind of log position. The time at which Debezium read the change
   * rises with all of them and, unlike an offset, outlives the topic and a trip through dead
   * letters.
   */
  private String position(SinkRecord record) {
    long millis = Fields.get(record.value(), Envelope.TS_MS) instanceof Long given ? given : 0;
    OptionalLong firstOffset = ResentHeaders.firstOffset(record);
    long readAt = firstOffset.isPresent() ? millis : withoutClockStep(millis, record);
    return HEX.toHexDigits(readAt)
        + "/"
        + HEX.toHexDigits(firstOffset.orElse(record.originalKafkaOffset()));
  }

  private long withoutClockStep(long millis, SinkRecord record) {
    Reading reading = new Reading(record.originalKafkaOffset(), millis);
    long highest =
        latest.merge(UnsettledOffsets.partitionOf(record), reading, Reading::then).millis();
    if (highest - millis <= CLOCK_STEP_MILLIS) {
      return highest;
    }
    if (!warnedOfClock) {
      warnedOfClock = true;
      LOG.warn(
          "The record at offset {} of {} has a ts_ms {} ms below an earlier one's, so it counts as the older change. That is right for an old record that was sent again; otherwise check the clocks of Debezium's workers. Further cases are not logged.",
          record.originalKafkaOffset(),
          UnsettledOffsets.partitionOf(record),
          highest - millis);
    }
    return millis;
  }
}
