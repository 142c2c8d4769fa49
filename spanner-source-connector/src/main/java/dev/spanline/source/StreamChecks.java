package dev.spanline.source;

import static dev.spanline.source.config.SourceConfig.CHANGE_STREAM;
import static dev.spanline.source.config.SourceConfig.HEARTBEAT_INTERVAL;
import static dev.spanline.source.config.SourceConfig.REQUEST_TABLES;
import static dev.spanline.source.config.SourceConfig.START;

import dev.spanline.common.config.Validation;
import dev.spanline.common.spanner.SpannerErrors;
import dev.spanline.source.config.AvroNameCheck;
import dev.spanline.source.config.NameList;
import dev.spanline.source.config.SourceConfig;
import dev.spanline.source.spanner.DatabaseReader;
import dev.spanline.source.spanner.StreamCatalog;
import dev.spanline.source.spanner.StreamClient;
import dev.spanline.source.spanner.StreamSql;
import dev.spanline.source.time.Nanos;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Tries a source's settings against its change stream. */
record StreamChecks(SourceConfig config, Validation validation, StreamCatalog catalog) {

  static void run(SourceConfig config, Validation validation) {
    try (DatabaseReader database =
        new DatabaseReader(config.spanner(), StreamClient.REQUEST_TAG, 0, () -> {})) {
      new StreamChecks(config, validation, new StreamCatalog(database, config.changeStream()))
          .all();
    }
  }

  /** Why the connector cannot read this stream, if it is missing or of a kind that it refuses. */
  static Optional<String> streamProblem(StreamCatalog catalog) {
    String stream = catalog.stream();
    Set<String> streams = new TreeSet<>(catalog.streams());

    if (!streams.contains(stream)) {
      return Optional.of(
          "The database has no change stream %s that the connector may see; it sees %s. Correct %s. Or, if the stream was dropped, the changes since then were missed: recreate it, rewind the offsets to a time after that, and set %s."
              .formatted(
                  stream, streams.isEmpty() ? "none" : streams, CHANGE_STREAM, REQUEST_TABLES));
    }
    String mode = catalog.streamOptions().getOrDefault("partition_mode", "IMMUTABLE_KEY_RANGE");
    if (!mode.equalsIgnoreCase("IMMUTABLE_KEY_RANGE")) {
      return Optional.of(
          "Change stream %s has partition_mode %s, which this release cannot read. Set %s to a stream with the default, IMMUTABLE_KEY_RANGE."
              .formatted(stream, mode, CHANGE_STREAM));
    }
    return Optional.empty();
  }

  private void all() {
    Optional<String> problem = streamProblem(catalog);
    if (problem.isPresent()) {
      validation.reject(CHANGE_STREAM, problem.get());
    } else {
      checkStart();
      List<String> watched = catalog.watchedTables();
      new FilterChecks(config, validation).run(catalog, watched);
      List<String> published = watched.stream().filter(config.tables()::accepts).toList();
      checkRequest(published);
      config
          .topics()
          .collisions(published)
          .forEach(collision -> validation.reject(SourceConfig.TABLE_EXCLUDE, collision));
      checkFieldNames(published);
    }
  }

  private void checkFieldNames(List<String> tables) {
    AvroNameCheck names = new AvroNameCheck(config);
    if (!names.isStrict()) {
      return;
    }
    long now = catalog.now();
    catalog.columnNames(tables).stream()
        .filter(name -> !AvroNameCheck.accepts(name.column()))
        .map(StreamCatalog.TableColumn::table)
        .distinct()
        .flatMap(
            table ->
                names
                    .problem(
                        table,
                        config.columns().published(table, catalog.table(table, now).columns()))
                    .stream())
        .forEach(problem -> validation.reject(SourceConfig.FIELD_NAMES, problem));
  }

  /** Spanner itself knows best what the stream holds and who may read it. */
  private void checkStart() {
    long now = catalog.now();
    long start = config.start().orElse(now);
    if (start > now) {
      validation.reject(
          START, START + " is in the future; Spanner's time is " + Nanos.text(now) + ".");
    }
    StreamSql sql = catalog.streamSql(config.heartbeatInterval());
    try (StreamClient client = new StreamClient(config.spanner(), sql, () -> {})) {
      client.tryOut(Math.min(start, now));
    } catch (StatusRuntimeException e) {
      rejectStreamQuery(e.getStatus());
    }
  }

  private void rejectStreamQuery(Status status) {
    String reason = SpannerErrors.describe(status);
    if (reason.replace(catalog.stream(), "").contains("heartbeat")) {
      validation.reject(
          HEARTBEAT_INTERVAL, "Spanner refuses %s (%s).".formatted(HEARTBEAT_INTERVAL, reason));
    } else if (status.getCode() == Status.Code.OUT_OF_RANGE && config.start().isPresent()) {
      validation.reject(
          START,
          "The stream holds nothing as old as %s (%s). Choose a time within its retention and after its creation, or remove this setting, which has no effect once there are offsets."
              .formatted(START, reason));
    } else {
      String remedy =
          SpannerErrors.isRefusedAccess(status)
              ? "A database role needs SELECT on the stream and EXECUTE on its read function."
              : "If it has just been created, try again.";
      validation.reject(
          CHANGE_STREAM,
          "The stream in %s cannot be read (%s). %s".formatted(CHANGE_STREAM, reason, remedy));
    }
  }

  private void checkRequest(List<String> tables) {
    for (String pattern : config.requestedTables()) {
      if (tables.stream().noneMatch(new NameList(List.of(pattern))::matches)) {
        validation.reject(
            REQUEST_TABLES,
            "The entry '%s' of %s matches none of the tables that are published: %s."
                .formatted(pattern, REQUEST_TABLES, tables));
      }
    }
  }
}
