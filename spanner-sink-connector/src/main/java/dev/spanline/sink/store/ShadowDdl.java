package dev.spanline.sink.store;

import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.store.ShadowLayout.ShadowColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;

/** The statements that give a target table the shadow table it needs. */
final class ShadowDdl {
  private static final int MAX_NAME_LENGTH = 128;

  private final String role;
  private final Catalog shadows;
  private final Set<String> schemas;
  private final SqlDialect sql;

  /** {@code schemas} are known to exist in the shadows' database. {@code role} may be empty. */
  ShadowDdl(Catalog shadows, Set<String> schemas, String role) {
    this.role = role;
    this.shadows = shadows;
    this.schemas = schemas;
    this.sql = SqlDialect.of(shadows.dialect());
  }

  /** Empty if nothing is lacking. Another task may run the same statements at the same time. */
  List<String> needed(String name, Table target, ShadowLayout layout) {
    Table existing = shadows.table(name);
    return existing == null ? create(name, target, layout) : extend(existing, target, layout);
  }

  static boolean isTooLong(String name) {
    return name.length() - name.indexOf('.') - 1 > MAX_NAME_LENGTH;
  }

  private List<String> create(String name, Table target, ShadowLayout layout) {
    if (isTooLong(name)) {
      throw new ConnectException(
          "The shadow of table %s would have a name above Spanner's limit of %d characters. Use a shorter shadow.table.prefix, or rename the table."
              .formatted(target, MAX_NAME_LENGTH));
    }
    String table =
        sql.createTable(
            name,
            Stream.concat(
                    target.key().stream().map(this::keyDefinition),
                    layout.all().stream().map(this::definition))
                .toList(),
            target.key().stream()
                .map(
                    column ->
                        sql.quote(column.name()) + (target.isDescending(column) ? " DESC" : ""))
                .toList());
    String schema = target.schema();
    List<String> statements = new ArrayList<>();
    if (!schema.isEmpty() && !schemas.contains(schema)) {
      statements.add(sql.createSchema(schema));
    }
    statements.add(table);
    statements.addAll(sql.grantWrites(name, role));
    return statements;
  }

  private List<String> extend(Table shadow, Table target, ShadowLayout layout) {
    checkKey(shadow, target);
    String alter = "ALTER TABLE " + sql.table(shadow.name());
    List<String> statements = new ArrayList<>();
    for (ShadowColumn field : layout.missingFrom(shadow)) {
      statements.add(alter + " ADD COLUMN IF NOT EXISTS " + definition(field));
    }
    for (int place = 0; place < target.key().size(); place++) {
      Column wanted = target.key().get(place);
      if (shadow.key().get(place).maxLength() < wanted.maxLength()) {
        String widened =
            sql.isPostgres()
                ? sql.quote(wanted.name()) + " TYPE " + wanted.declaredType()
                : keyDefinition(wanted);
        statements.add(alter + " ALTER COLUMN " + widened);
      }
    }
    return statements;
  }

  private static void checkKey(Table shadow, Table target) {
    boolean same = shadow.key().size() == target.key().size();
    for (int place = 0; same && place < target.key().size(); place++) {
      Column has = shadow.key().get(place);
      Column wanted = target.key().get(place);
      same =
          has.name().equalsIgnoreCase(wanted.name())
              && has.type().onTheWire() == wanted.type().onTheWire();
    }
    if (!same) {
      throw new ConnectException(
          ("The primary key of shadow table %s is not that of table %s. Drop the shadow table if"
                  + " the table was recreated, or choose another shadow.table.prefix.")
              .formatted(shadow, target));
    }
  }

  /** Enums and protos get their plain types, so a shadow database needs no proto bundle. */
  private String keyDefinition(Column column) {
    String type =
        switch (column.type()) {
          case ENUM -> "INT64";
          case PROTO -> "BYTES(MAX)";
          default -> column.declaredType().replace("spanner.commit_timestamp", "timestamptz");
        };
    return sql.quote(column.name()) + ' ' + type + (column.nullable() ? "" : " NOT NULL");
  }

  private String definition(ShadowColumn field) {
    return sql.quote(field.name()) + ' ' + (field.text() ? sql.textType() : sql.integerType());
  }
}
