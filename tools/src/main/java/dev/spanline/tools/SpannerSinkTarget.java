package dev.spanline.tools;

import com.google.common.base.Suppliers;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.SpannerSinkConfig;
import dev.spanline.sink.apply.GuardedWrites;
import dev.spanline.sink.evolve.Evolution;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.MappingSettings;
import dev.spanline.sink.mapping.NameMapping;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.sink.mapping.TableMapping;
import dev.spanline.sink.store.SpannerTarget;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The target of a Spanner sink as it is now, and where the sink's settings send each name. */
public final class SpannerSinkTarget implements AutoCloseable {
  private final SpannerSinkConfig config;
  private final NameMapping mapping;
  private final Evolution evolution;
  private final SpannerTarget target;
  private final Supplier<Catalog> catalog;

  public SpannerSinkTarget(Map<String, String> settings) {
    config = new SpannerSinkConfig(settings);
    mapping = MappingSettings.read(config);
    evolution = Evolution.of(config);
    target = config.openTarget(() -> {});
    catalog = Suppliers.memoize(() -> target.schema().toCatalog());
  }

  public SpannerSinkConfig config() {
    return config;
  }

  public NameMapping mapping() {
    return mapping;
  }

  public Evolution evolution() {
    return evolution;
  }

  public Catalog catalog() {
    return catalog.get();
  }

  /** The table in a schema named like the source's, or else in the default schema. */
  public @Nullable Table table(SourceTable source, TableMapping names) {
    String name = evolution.legalTable(names.name());
    Table qualified = catalog().table(new SourceTable(source.schema(), name).toString());
    return qualified != null ? qualified : catalog().table(name);
  }

  /** Null if the source column is dropped, or the table lacks it. */
  public @Nullable Column column(Table table, TableMapping names, String sourceColumn) {
    String name = names.column(sourceColumn);
    if (name == null) {
      return null;
    }
    Column own = table.column(name);
    return own != null ? own : table.column(evolution.legal(name));
  }

  public GuardedWrites guardedWrites(Table table, SourceKind kind) {
    return target.guardedWrites(catalog(), table, kind);
  }

  @Override
  public void close() {
    target.close();
  }
}
