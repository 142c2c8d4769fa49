package dev.spanline.tools.verify;

import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.config.Keys;
import dev.spanline.common.spanner.SpannerSettings;
import dev.spanline.sink.mapping.MappingSettings;
import dev.spanline.sink.mapping.NameMapping;
import dev.spanline.sink.mapping.SourceTable;
import dev.spanline.sink.mapping.TableMapping;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** The target database of a Spanner sink, under the sink's own name mapping. */
final class SpannerCopy implements Copy {
  private final NameMapping mapping;
  private final SpannerDatabase target;

  SpannerCopy(Map<String, String> settings) {
    ConfigDef definition = new Keys(SpannerSettings.KEYS, MappingSettings.KEYS).definition();
    AbstractConfig config = new AbstractConfig(definition, settings, false);
    mapping = MappingSettings.read(config);
    target = new SpannerDatabase(new SpannerSettings(config), "");
  }

  @Override
  public Optional<TablePair> pair(ComparedTable table) {
    return mapping
        .of(new SourceTable("", table.name()))
        .map(names -> pair(table.without(column -> names.column(column) == null), names));
  }

  private TablePair pair(ComparedTable table, TableMapping names) {
    // Unquoted names are lower case in the PostgreSQL dialect.
    String name =
        target.columns(names.name()).isEmpty()
            ? names.name().toLowerCase(Locale.ROOT)
            : names.name();
    return new TablePair(
        table, name, rows -> scan(table, name, names, rows), CellFormat.EXACT, Duration.ZERO);
  }

  private void scan(
      ComparedTable table, String name, TableMapping names, Consumer<List<@Nullable Object>> rows) {
    Projection projection =
        new Projection(
            table.columnNames().stream()
                .map(column -> Objects.toString(names.column(column)))
                .toList(),
            target.columns(name).stream().map(CapturedColumn::name).toList());
    if (!projection.present().isEmpty()) {
      target.scan(name, projection.present(), row -> rows.accept(projection.widen(row)));
    }
  }

  @Override
  public void close() {
    target.close();
  }
}
