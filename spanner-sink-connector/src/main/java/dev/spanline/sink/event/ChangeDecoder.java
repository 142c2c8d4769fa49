package dev.spanline.sink.event;

import static java.util.Objects.requireNonNull;

import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.sink.catalog.LiveCatalog;
import dev.spanline.sink.convert.ValueConverter;
import dev.spanline.sink.evolve.Evolution;
import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.MappingCheck;
import dev.spanline.sink.mapping.MappingSettings;
import dev.spanline.sink.mapping.NameMapping;
import dev.spanline.sink.order.RowChange;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.sink.SinkRecord;

/** Reads a record, maps its names and converts its values. For one thread. */
public final class ChangeDecoder {
  private final EventReader reader;
  private final NameMapping mapping;
  private final Routes routes;
  private final SeenNames seenNames;
  private final SyntheticKeys syntheticKeys = new SyntheticKeys();
  private final UnknownColumns unknownColumns;
  private final Map<SourceKind, ValueConverter> converters;

  /** {@code config} has the keys of {@link EventSettings}. */
  public ChangeDecoder(AbstractConfig config, LiveCatalog catalog) {
    this.reader = new EventReader(UnavailableValues.of(config));
    this.mapping = MappingSettings.read(config);
    this.seenNames = new SeenNames(mapping.check());
    Evolution evolution = Evolution.of(config);
    this.routes = new Routes(mapping, catalog, evolution);
    this.unknownColumns =
        new UnknownColumns(
            EventSettings.ignoresUnknownColumns(config), evolution.addsColumns(), routes, catalog);
    this.converters = EventSettings.converters(config);
  }

  /**
   * No change for a record that asks for none, such as a tombstone; a delete and an upsert for an
   * update that changes the target's key; otherwise one.
   *
   * @throws dev.spanline.common.sink.BadRecordException if the target, as the catalog has it,
   *     cannot take the record
   * @throws SchemaChange.Needed if the sink may change the target so that it can
   */
  public List<RowChange> decode(SinkRecord record) {
    ChangeEvent event = reader.read(record);
    if (event == null) {
      return List.of();
    }
    seenNames.add(event);
    return changes(record, event);
  }

  /** Call this after each poll. It reports the mapping's entries that no event has matched. */
  public void reviewMapping(Instant now, MappingCheck.Report report) {
    seenNames.review(now, report);
  }

  private List<RowChange> changes(SinkRecord record, ChangeEvent event) {
    Optional<Route> route = routes.of(event);
    if (route.isEmpty()) {
      return List.of();
    }
    // A delete writes no column, so it loses nothing by one that the target lacks.
    if (event.type() != ChangeType.DELETE && unknownColumns.check(event, route.get())) {
      return changes(record, event);
    }
    ValueConverter converter = requireNonNull(converters.get(event.row().position().kind()));
    return new RowBuilder(record, event, route.get(), mapping, converter, syntheticKeys).build();
  }
}
