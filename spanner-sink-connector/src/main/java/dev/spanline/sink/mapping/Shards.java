package dev.spanline.sink.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The shard id of each source database, from transformation contexts and source configs. */
final class Shards {
  private static final String BY_DATABASE = "SchemaToShardId";
  private static final String BY_STREAM = "shardConfigs";
  private static final String ANY_STREAM = "";

  private final Map<SourceDatabase, String> ids = new HashMap<>();

  private record SourceDatabase(String stream, String database) {}

  Shards(List<String> paths) {
    paths.stream().map(MappingFile::readHocon).forEach(this::add);
  }

  /** {@code stream} is a stream's id, or its whole resource name. */
  @Nullable String idOf(String stream, String database) {
    String id =
        ids.get(new SourceDatabase(stream.substring(stream.lastIndexOf('/') + 1), database));
    return id != null ? id : ids.get(new SourceDatabase(ANY_STREAM, database));
  }

  private void add(MappingFile file) {
    JsonNode root = file.root();
    if (!root.has(BY_DATABASE) && !root.path(BY_STREAM).isArray()) {
      throw file.invalid("there is neither " + BY_DATABASE + " nor a list of " + BY_STREAM);
    }
    file.texts(root.path(BY_DATABASE), BY_DATABASE)
        .forEach((database, id) -> put(file, new SourceDatabase(ANY_STREAM, database), id));
    for (JsonNode shard : root.path(BY_STREAM)) {
      String owner = "an entry of " + BY_STREAM;
      put(
          file,
          new SourceDatabase(
              shard.path("streamId").asText(ANY_STREAM), file.text(shard, "dbName", owner)),
          file.text(shard, "logicalShardId", owner));
    }
  }

  private void put(MappingFile file, SourceDatabase source, String id) {
    String earlier = ids.put(source, id);
    if (earlier != null && !earlier.equals(id)) {
      throw file.invalid("database " + source.database() + " gets a second shard id");
    }
  }
}
