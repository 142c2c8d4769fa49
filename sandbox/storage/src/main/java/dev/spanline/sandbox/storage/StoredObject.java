package dev.spanline.sandbox.storage;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A file as one generation of an object.
 *
 * @param version changes when the file is replaced or written to
 * @param gzipped whether the object has the content encoding gzip
 */
public record StoredObject(
    String bucket,
    String name,
    long generation,
    Instant created,
    long size,
    String crc32c,
    boolean gzipped,
    Path file,
    String version) {
  ObjectNode resource() {
    String time = created.truncatedTo(ChronoUnit.MILLIS).toString();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("kind", "storage#object")
            .put("id", bucket + "/" + name + "/" + generation)
            .put("bucket", bucket)
            .put("name", name)
            .put("generation", Long.toString(generation))
            .put("metageneration", "1")
            .put("size", Long.toString(size))
            .put("crc32c", crc32c)
            .put("storageClass", "STANDARD")
            .put("timeCreated", time)
            .put("updated", time);
    return gzipped ? json.put("contentEncoding", "gzip") : json;
  }
}
