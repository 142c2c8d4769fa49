package dev.spanline.sink.store;

import static java.util.Objects.requireNonNull;

import com.google.cloud.spanner.SpannerException;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.InformationSchema;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.apply.BatchFailure;
import dev.spanline.sink.apply.Submission;
import dev.spanline.sink.apply.Verdict;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.order.RowChange;
import dev.spanline.sink.order.RowChange.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds, creates or extends a table's shadow table at its first event, which is when the kind of
 * source becomes known. Tables that a cascade joins are set up together, as their positions meet.
 * It runs no DDL for a batch: the changes that need some are told to wait, and the others go on.
 */
final class ShadowTables {
  private static final Logger LOG = LoggerFactory.getLogger(ShadowTables.class);

  private final Database database;
  private final ShadowSettings settings;
  private final Map<Table, ShadowTable> ready = new HashMap<>();
  private final Set<String> schemas = new HashSet<>();
  private final Map<Table, Verdict> awaited = new HashMap<>();
  private final AtomicBoolean updated = new AtomicBoolean();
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
    awaited.clear();
    schemas.clear();
    firstRead = null;
  }

  /** Makes one table's shadow table ready, whatever has been prepared before. */
  void prepare(Catalog target, Table table, SourceKind kind) {
    List<CascadeGroup> groups = List.of(CascadeGroup.of(target, table, kind));
    Catalog shadows = read(target, groups);
    List<String> statements = needed(groups, shadows);
    if (settings.create() && !statements.isEmpty()) {
      update(statements);
      shadows = readAgain(groups);
    }
    open(target, groups.get(0), shadows);
  }

  /** Makes the batch's shadow tables ready, and refuses changes from another kind of source. */
  void prepare(Catalog target, List<Submission> batch) {
    if (target != preparedFor) {
      forget();
      preparedFor = target;
    }
    if (updated.getAndSet(false)) {
      awaited.clear();
    }
    List<CascadeGroup> groups = new ArrayList<>();
    Set<Table> covered = new HashSet<>();
    for (Submission one : batch) {
      Table table = one.change().table();
      if (!ready.containsKey(table) && !awaited.containsKey(table) && !covered.contains(table)) {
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

  /** Blocks until Spanner has run the statements. Safe beside a write. */
  void update(List<String> statements) {
    try {
      database.updateSchema(statements);
    } catch (SpannerException e) {
      if (BatchFailure.of(e).isRetriable()) {
        throw e;
      }
      String remedy =
          SpannerErrors.isRefusedAccess(SpannerErrors.statusOf(e))
              ? "Grant spanner.databases.updateDdl and spanner.databaseOperations.get"
              : "A database holds at most 5,000 tables, shadow tables included, so a large target needs shadow.database.id. Fix the cause";
      throw new ConnectException(
          "The shadow tables cannot be set up: %s %s, or set shadow.tables.create=false and run: %s"
              .formatted(e.getMessage(), remedy, String.join("; ", statements)),
          e);
    } finally {
      updated.set(true);
    }
  }

  private void setUp(Catalog target, List<CascadeGroup> groups) {
    Catalog shadows = read(target, groups);
    Verdict ofAll = null;
    for (CascadeGroup group : groups) {
      List<String> statements = needed(List.of(group), shadows);
      if (!settings.create() || statements.isEmpty()) {
        open(target, group, shadows);
        continue;
      }
      Verdict verdict =
          new Verdict.NeedsShadow(
              nameFor(Collections.min(group.tables(), Comparator.comparing(Table::name))),
              statements);
      if (settings.createAll() && isNew(group, shadows)) {
        ofAll = ofAll == null ? allMissing(target, group.firstEvent()) : ofAll;
        verdict = ofAll;
      }
      for (Table table : group.tables()) {
        awaited.put(table, verdict);
      }
    }
  }

  private Verdict allMissing(Catalog target, SourceKind kind) {
    Catalog shadows = readAll(target);
    List<CascadeGroup> groups =
        target.tables().stream()
            .map(table -> CascadeGroup.of(target, table, kind))
            .distinct()
            .filter(group -> isNew(group, shadows))
            .toList();
    return new Verdict.NeedsShadow(settings.nameFor("*"), needed(groups, shadows));
  }

  /** Whether all of its shadow tables can be created, and none exists. */
  private boolean isNew(CascadeGroup group, Catalog shadows) {
    return group.tables().stream()
        .map(this::nameFor)
        .allMatch(name -> shadows.table(name) == null && !ShadowDdl.isTooLong(name));
  }

  /** At least the groups' shadow tables, and as they are now if something seems to be lacking. */
  private Catalog read(Catalog target, List<CascadeGroup> groups) {
    Catalog shadows = firstRead;
    if (shadows == null) {
      shadows = readAll(target);
      firstRead = shadows;
      return shadows;
    }
    return needed(groups, shadows).isEmpty() ? shadows : readAgain(groups);
  }

  private void open(Catalog target, CascadeGroup group, Catalog shadows) {
    SourceKind kind = kindOf(group, shadows);
    for (Table table : group.tables()) {
      ready.put(table, open(target, table, kind, shadows));
    }
  }

  private ShadowDdl ddl(Catalog shadows) {
    return new ShadowDdl(shadows, schemas, database.settings().databaseRole());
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
    ShadowDdl ddl = ddl(shadows);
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
    String lacking = String.join("; ", ddl(shadows).needed(nameFor(table), table, layout));
    Table shadow = shadows.table(nameFor(table));
    boolean extended = shadow != null && layout.missingFrom(shadow).isEmpty();
    if (shadow == null
        || (!extended && (layout.template().isEmpty() || target.cascadesFrom(table)))) {
      throw new ConnectException(
          "Table %s lacks a complete shadow table that the connector may see. Set shadow.tables.create=true, or run: %s"
              .formatted(table, lacking));
    }
    if (!lacking.isEmpty()) {
      LOG.warn(
          "Table {} has the template's limits, such as on ties, until you run: {}", table, lacking);
    }
    return ShadowTable.of(shadow.name(), table, layout, extended);
  }

  private void check(Submission one) {
    RowChange change = one.change();
    Verdict lacking = awaited.get(change.table());
    if (lacking != null) {
      one.decide(lacking);
      return;
    }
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
