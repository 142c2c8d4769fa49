package dev.spanline.sink.event;

import com.google.common.base.Ascii;
import dev.spanline.common.cdc.Fields;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.convert.SourceType;
import dev.spanline.sink.convert.Times;
import dev.spanline.sink.event.ChangeEvent.Image;
import dev.spanline.sink.evolve.ColumnTypes;
import dev.spanline.sink.evolve.SourceDefinition;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.DatastreamRules;
import dev.spanline.sink.kind.DatastreamRules.SourceMetadata;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.kind.SourceRules.OldRows;
import dev.spanline.sink.mapping.SourceTable;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Datastream's events: native, as {@code spanline load} writes them, and flattened. */
final class DatastreamEvents {
  private static final int NEWEST_LOAD_FORMAT = 2;
  private static final String FLAT = "_metadata_";

  private static final long LAST_MILLIS = Instant.parse("9999-12-31T23:59:59Z").toEpochMilli();

  /**
   * Google's bulk loader writes microseconds. As milliseconds, this would be past the year 9999.
   */
  private static final long FIRST_MICROS = 1_000_000_000_000_000L;

  private DatastreamEvents() {}

  static boolean isNative(Fields event) {
    return event.has("source_metadata");
  }

  static boolean isFlattened(Fields event) {
    return event.has(FLAT + "table");
  }

  static ChangeEvent readNative(Fields event) {
    long format = event.number("spanline_load", 1);
    if (format < 1 || format > NEWEST_LOAD_FORMAT) {
      throw new BadRecordException(
          "It was written by a newer spanline load.", "Upgrade this connector.");
    }
    SourceMetadata metadata = new SourceMetadata(event.requiredChild("source_metadata"), "");
    ChangeType type = changeType(metadata, "is_deleted");
    long millis = millis(event, "source_timestamp", 1);
    SourcePosition position =
        rules(event.requiredText("read_method"))
            .position(metadata, millis, type, event.text("uuid"));
    Fields types = event.child("spanline_types");
    List<Cell> cells =
        ConnectValues.cells(
            event.requiredChild("payload"),
            SourceType.STRIPPED_LONG,
            column -> types == null ? SourceType.PLAIN : typeOf(types.text(column)));
    Supplier<SourceDefinition> definition =
        () -> SourceDefinition.ofDatastream(event.requiredChild("payload"), types, key(metadata));
    return event(
        metadata, type, new Image(cells, position), definition, event.text("stream_name"), false);
  }

  static ChangeEvent readFlattened(Fields event) {
    SourceMetadata metadata = new SourceMetadata(event, FLAT);
    ChangeType type = changeType(metadata, "deleted");
    String sourceType = metadata.text("source_type");
    String kind = sourceType.isEmpty() ? event.requiredText(FLAT + "read_method") : sourceType;
    long millis = millis(event, FLAT + "timestamp", 1000);
    SourcePosition position = rules(kind).position(metadata, millis, type, metadata.text("uuid"));
    List<Cell> cells = ConnectValues.cells(event, SourceType.PLAIN, column -> SourceType.PLAIN);
    cells.removeIf(cell -> cell.column().startsWith("_metadata"));
    boolean mapped = Boolean.parseBoolean(event.text(FLAT + "spanner_mutation"));
    return event(
        metadata,
        type,
        new Image(cells, position),
        () -> SourceDefinition.untyped(key(metadata)),
        metadata.text("stream"),
        mapped);
  }

  private static ChangeEvent event(
      SourceMetadata metadata,
      ChangeType type,
      Image row,
      Supplier<SourceDefinition> definition,
      String stream,
      boolean mapped) {
    if (type == ChangeType.DELETE
        && row.position().kind().rules().oldRows() == OldRows.MAY_BE_PADDED) {
      List<String> key = key(metadata);
      if (key != null && !key.isEmpty()) {
        Cell.removePadding(row.cells(), key::contains);
      }
    }
    return new ChangeEvent(
        table(metadata), type, row, List.of(), null, false, definition, stream, mapped);
  }

  private static @Nullable List<String> key(SourceMetadata metadata) {
    return metadata.fields().get(metadata.prefix() + "primary_keys") instanceof List<?> key
        ? key.stream().map(String::valueOf).toList()
        : null;
  }

  /** A logical type that needs no conversion, such as number, is read as its underlying value. */
  private static SourceType typeOf(String name) {
    SourceType type = SourceType.named(ColumnTypes.bareName(name));
    return type == null ? SourceType.PLAIN : type;
  }

  private static SourceTable table(SourceMetadata metadata) {
    String schema = metadata.text("schema");
    return new SourceTable(
        schema.isEmpty() ? metadata.text("database") : schema,
        metadata.fields().requiredText(metadata.prefix() + "table"));
  }

  private static ChangeType changeType(SourceMetadata metadata, String deletedFlag) {
    String type = metadata.text("change_type");
    return switch (Ascii.toUpperCase(type)) {
      case "INSERT" -> ChangeType.INSERT;
      case "UPDATE", "UPDATE-INSERT" -> ChangeType.UPDATE;
      case "DELETE", "UPDATE-DELETE" -> ChangeType.DELETE;
      case "" ->
          Boolean.parseBoolean(metadata.text(deletedFlag)) ? ChangeType.DELETE : ChangeType.INSERT;
      default ->
          throw new BadRecordException(
              "Its change type %.60s is not an insert, an update or a delete.".formatted(type),
              "Make that change in Spanner by hand.");
    };
  }

  private static DatastreamRules rules(String readMethod) {
    return SourceKind.rulesFor(DatastreamRules.class, readMethod);
  }

  /** A time that is wrong would stay in the shadow row and make every later event look stale. */
  private static long millis(Fields event, String field, long millisPerUnit) {
    Object value = event.get(field);
    if (value instanceof Date date) {
      return ConnectValues.epochMillis(date);
    }
    if (value instanceof String text && !text.chars().allMatch(Character::isDigit)) {
      Instant instant = Times.parse(text.strip());
      if (instant == null) {
        throw Fields.malformed(field, "is not an ISO 8601 timestamp");
      }
      return instant.toEpochMilli();
    }
    long amount = event.requiredNumber(field);
    if (millisPerUnit > 1 && amount >= FIRST_MICROS && amount / 1000 <= LAST_MILLIS) {
      return amount / 1000;
    }
    if (amount < 0 || amount > LAST_MILLIS / millisPerUnit) {
      throw Fields.malformed(
          field, "is not a time in " + (millisPerUnit == 1 ? "milliseconds" : "seconds"));
    }
    return amount * millisPerUnit;
  }
}
