package dev.spanline.sink.store;

import dev.spanline.common.spanner.Table;
import dev.spanline.sink.kind.DatastreamRules;
import dev.spanline.sink.kind.SourceKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns that follow the key in the shadow table of one target table.
 *
 * @param template the Dataflow template's; none for a source that it does not read
 * @param added Spanline's: the whole position, the newest cascade, and the partial updates
 */
record ShadowLayout(SourceKind kind, List<ShadowColumn> template, List<ShadowColumn> added) {
  record ShadowColumn(String name, boolean text) {}

  static ShadowLayout of(SourceKind kind, Table target) {
    List<ShadowColumn> template = new ArrayList<>();
    if (kind.rules() instanceof DatastreamRules rules) {

      template.add(field(target, "timestamp", false));
      if (rules.logColumn() != null) {
        template.add(field(target, rules.logColumn(), true));
      }
      if (rules.offsetColumn() != null) {
        template.add(field(target, rules.offsetColumn(), false));
      }
    }
    return new ShadowLayout(
        kind,
        template,
        Stream.of(kind.rules().positionColumn(), "spanline_cleared", "spanline_patches")
            .map(name -> field(target, name, true))
            .toList());
  }

  /** Whether the table was made for this kind of source. */
  boolean describes(Table shadow) {
    return missing(template.isEmpty() ? added.subList(0, 1) : template, shadow).isEmpty();
  }

  List<ShadowColumn> missingFrom(Table shadow) {
    return missing(added, shadow);
  }

  List<ShadowColumn> all() {
    return Stream.concat(template.stream(), added.stream()).toList();
  }

  private static List<ShadowColumn> missing(List<ShadowColumn> fields, Table shadow) {
    return fields.stream().filter(field -> shadow.column(field.name()) == null).toList();
  }

  /** If a key column has the name, it gets a prefix, as in the template. */
  private static ShadowColumn field(Table target, String name, boolean text) {
    boolean taken = target.key().stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
    return taken ? field(target, "shadow_" + name, text) : new ShadowColumn(name, text);
  }
}
