package dev.spanline.sink.store;

import dev.spanline.common.spanner.Table;
import dev.spanline.sink.order.SourceKind;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns that follow the key in the shadow table of one target table.
 *
 * @param template the Dataflow template's; none for a source that it does not read
 * @param added Spanline's: the whole position, the newest cascade, and the partial updates
 */
record ShadowLayout(SourceKind kind, List<Field> template, List<Field> added) {
  record Field(String name, boolean text) {}

  static ShadowLayout of(SourceKind kind, Table target) {
    Field timestamp = field(target, "timestamp", false);
    List<Field> template =
        switch (kind) {
          case DATASTREAM_MYSQL ->
              List.of(
                  timestamp, field(target, "log_file", true), field(target, "log_position", false));
          case DATASTREAM_POSTGRESQL -> List.of(timestamp, field(target, "lsn", true));
          case DATASTREAM_ORACLE -> List.of(timestamp, field(target, "scn", false));
          case DEBEZIUM_MYSQL, DEBEZIUM_POSTGRESQL, SPANNER -> List.of();
        };
    String position =
        switch (kind) {
          case DATASTREAM_MYSQL, DATASTREAM_POSTGRESQL, DATASTREAM_ORACLE -> "spanline_position";
          case DEBEZIUM_MYSQL -> "spanline_debezium_mysql_position";
          case DEBEZIUM_POSTGRESQL -> "spanline_debezium_postgresql_position";
          case SPANNER -> "spanline_spanner_position";
        };
    return new ShadowLayout(
        kind,
        template,
        Stream.of(position, "spanline_cleared", "spanline_patches")
            .map(name -> field(target, name, true))
            .toList());
  }

  /** Whether the table was made for this kind of source. */
  boolean describes(Table shadow) {
    return missing(template.isEmpty() ? added.subList(0, 1) : template, shadow).isEmpty();
  }

  List<Field> missingFrom(Table shadow) {
    return missing(added, shadow);
  }

  List<Field> all() {
    return Stream.concat(template.stream(), added.stream()).toList();
  }

  private static List<Field> missing(List<Field> fields, Table shadow) {
    return fields.stream().filter(field -> shadow.column(field.name()) == null).toList();
  }

  /** The template's way around a key column of the same name. */
  private static Field field(Table target, String name, boolean text) {
    boolean taken = target.key().stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
    return taken ? field(target, "shadow_" + name, text) : new Field(name, text);
  }
}
