package dev.spanline.sink.kind;

import dev.spanline.common.sink.BadRecordException;
import java.util.Arrays;

/**
 * Where events come from: a database, and the product that reads its log. Positions compare only
 * within one kind. To add a kind, write its {@link SourceRules} and list them here.
 */
@SuppressWarnings("ImmutableEnumChecker") // The rules have only final, immutable fields.
public enum SourceKind {
  DATASTREAM_MYSQL("Datastream for MySQL", new MySqlSource.Datastream()),
  DATASTREAM_POSTGRESQL("Datastream for PostgreSQL", new PostgreSqlSource.Datastream()),
  DATASTREAM_ORACLE("Datastream for Oracle", new OracleSource()),
  DEBEZIUM_MYSQL("Debezium for MySQL", new MySqlSource.Debezium("mysql")),
  DEBEZIUM_MARIADB("Debezium for MariaDB", new MySqlSource.Debezium("mariadb")),
  DEBEZIUM_POSTGRESQL("Debezium for PostgreSQL", new PostgreSqlSource.Debezium()),
  DEBEZIUM_SPANNER("Debezium for Spanner", new DebeziumSpannerSource()),
  SPANNER("the Spanline source", new SpannerSource());

  private static final SourceKind[] ALL = values();

  private final String description;
  private final SourceRules rules;

  SourceKind(String description, SourceRules rules) {
    this.description = description;
    this.rules = rules;
  }

  /** The rules for events of this format that give their source this name. */
  public static <R extends SourceRules> R rulesFor(Class<R> format, String name) {
    for (SourceKind kind : ALL) {
      if (format.isInstance(kind.rules) && kind.rules.isNamed(name)) {
        return format.cast(kind.rules);
      }
    }
    throw new BadRecordException(
        "It comes from %.60s, whose order is not known.".formatted(name),
        "Send this connector events only from one of %s."
            .formatted(Arrays.stream(ALL).map(SourceKind::description).toList()));
  }

  public String description() {
    return description;
  }

  public SourceRules rules() {
    return rules;
  }
}
