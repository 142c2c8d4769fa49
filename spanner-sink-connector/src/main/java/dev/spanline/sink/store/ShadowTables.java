package dev.spanline.sink.store;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.InformationSchema;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.apply.BatchFailure;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.apply.Verdict;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds, creates or extends a table's shadow table at its first event, which is when the kind of
 * source becomes known. Tables that a cascade joins are set up together, as their positions meet.
 */
final class ShadowTables {
  private static final Logger LOG = LoggerFactory.getLogger(ShadowTables.class);

  private final Database database;
  private final ShadowSettings settings;
  private final Map<Table, ShadowTable> ready = new HashMap<>();
  private final Set<String> schemas = new HashSet<>();
  private @Nullable Catalog preparedFor;
  private @Nullable Catalog firstRead;

  ShadowTables(Database database, ShadowSettings settings) {
    this.database = database;
    this.settings = settings;
  }

  /** For a table of a prepared batch, or one that a cascade joins to it. */
  ShadowTable of(Table target) {
    return requireNonNull(ready.get(target));
  }

  void forget() {
    ready.clear();
    schemas.clear();
    firstRead = null;
  }

  /** Makes one table's shadow table ready, whatever has been prepared before. */
  void prepare(Catalog target, Table table, SourceKind kind) {
    setUp(target, List.of(CascadeGroup.of(target, table, kind)));
  }

  /** Makes the batch's shadow tables ready, and refuses changes from another kind of source. */
  void prepare(Catalog target, List<Submission> batch) {
    if (target != preparedFor) {
      forget();
      preparedFor = target;
    }
    List<CascadeGroup> groups = new ArrayList<>();
    Set<Table> covered = new HashSet<>();
    for (Submission one : batch) {
      Table table = one.change().table();
      if (!ready.containsKey(table) && !covered.contains(table)) {
        CascadeGroup group = CascadeGroup.of(target, table, one.change().position().kind());
        groups.add(group);
        covered.addAll(group.tables());
      }
    }
    if (!groups.isEmpty()) {
      setUp(target, groups);
    }
    batch.forEach(this::check);
  }

  private void setUp(Catalog target, List<CascadeGroup> groups) {
    Catalog shadows = firstRead;
    if (shadows == null) {
      shadows = readAll(target);
      firstRead = shadows;
    } else if (!needed(groups, shadows).isEmpty()) {
      shadows = readAgain(groups);
    }
    List<String> statements = needed(groups, shadows);
    if (settings.create() && !statements.isEmpty()) {
      run(statements);
      shadows = readAgain(groups);
    }
    for (CascadeGroup group : groups) {
      SourceKind kind = kindOf(group, shadows);
      for (Table table : group.tables()) {
        ready.put(table, open(target, table, kind, shadows));
      }
    }
  }

  private Catalog readAll(Catalog target) {
    Catalog shadows = catalogOf(database.schema());
    if (shadows.dialect() != target.dialect()) {
      throw new ConnectException(
          "The shadow database has another dialect than the target. Use one of the same dialect.");
    }
    return shadows;
  }

  /** Another task may have been at work. */
  private Catalog readAgain(List<CascadeGroup> groups) {
    List<String> names =
        groups.stream().flatMap(group -> group.tables().stream()).map(this::nameFor).toList();
    return catalogOf(database.tables(names));
  }

  private Catalog catalogOf(InformationSchema read) {
    Catalog catalog = read.toCatalog();
    catalog.tables().forEach(table -> schemas.add(table.schema()));
    return catalog;
  }

  private List<String> needed(List<CascadeGroup> groups, Catalog shadows) {
    Set<String> statements = new LinkedHashSet<>();
    ShadowDdl ddl = new ShadowDdl(shadows, schemas);
    for (CascadeGroup group : groups) {
      SourceKind kind = kindOf(group, shadows);
      for (Table table : group.tables()) {
        statements.addAll(ddl.needed(nameFor(table), table, ShadowLayout.of(kind, table)));
      }
    }
    return List.copyOf(statements);
  }

  private SourceKind kindOf(CascadeGroup group, Catalog shadows) {
    return group.kind(table -> shadows.table(nameFor(table)));
  }

  private ShadowTable open(Catalog target, Table table, SourceKind kind, Catalog shadows) {
    ShadowLayout layout = ShadowLayout.of(kind, table);
    String lacking =
        String.join("; ", new ShadowDdl(shadows, schemas).needed(nameFor(table), table, layout));
    Table shadow = shadows.table(nameFor(table));
    boolean extended = shadow != null && layout.missingFrom(shadow).isEmpty();
    if (shadow == null
        || (!extended && (layout.template().isEmpty() || target.cascadesFrom(table)))) {
      throw new ConnectException(
          "Table %s lacks a complete shadow table. Set shadow.tables.create=true, or run: %s"
              .formatted(table, lacking));
    }
    if (!lacking.isEmpty()) {
      LOG.warn(
          "Table {} has the template's limits, such as on ties, until you run: {}", table, lacking);
    }
    return ShadowTable.of(shadow.name(), table, layout, extended);
  }

  private void run(List<String> statements) {
    LOG.info("Setting up shadow tables: {}", String.join("; ", statements));
    try {
      database.updateSchema(statements);
    } catch (SpannerException e) {
      BatchFailure failure = BatchFailure.of(e);
      if (failure == BatchFailure.TRANSIENT || failure == BatchFailure.ABORTED) {
        throw e;
      }
      throw new ConnectException(
          ("The shadow tables cannot be set up: %s Grant spanner.databases.updateDdl, or set"
                  + " shadow.tables.create=false and run: %s")
              .formatted(e.getMessage(), String.join("; ", statements)),
          e);
    }
  }

  private void check(Submission one) {
    RowChange change = one.change();
    ShadowTable shadow = of(change.table());
    SourceKind kind = change.position().kind();
    if (kind != shadow.kind()) {
      one.decide(
          new Verdict.Refused(
              "It comes from %s, but shadow table %s holds positions from %s; they cannot be compared."
                  .formatted(kind.description(), shadow.name(), shadow.kind().description()),
              "Feed a table from one kind of source, or start again under another shadow.table.prefix."));
    } else if (change.operation() == Operation.PARTIAL && !shadow.extended()) {
      one.decide(
          new Verdict.Refused(
              "It is partial, and shadow table %s lacks the columns that order such events."
                  .formatted(shadow.name()),
              "Set shadow.tables.create=true, then send the record again."));
    }
  }

  private String nameFor(Table table) {
    return settings.nameFor(table.name());
  }
}
