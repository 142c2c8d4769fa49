package dev.spanline.tools.replay;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.spanline.tools.ConnectorFile;
import dev.spanline.tools.HttpService;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Makes the keys or the values of dead letters readable in another topic. Confluent's converters
 * look a record's schema up under the subject of the topic that they read, so it must be there too.
 */
final class RegistrySubjects {
  private static final int MOST_SCHEMAS = 10_000;
  private static final int WIRE_HEADER_BYTES = 5;
  private static final int NOT_FOUND = 404;
  private static final int INCOMPATIBLE = 409;

  private static final String BY_HAND =
      " Or register the letters' schemas for the other topic yourself, and add --skip-registry.";

  private final Set<Integer> schemaIds = new TreeSet<>();
  private final ConnectorFile sink;
  private final String side;

  /** {@code side} is {@code key} or {@code value}. */
  RegistrySubjects(ConnectorFile sink, String side) {
    this.sink = sink;
    this.side = side;
  }

  /** Notes the schema of a key or value in Confluent's wire format. */
  void add(byte @Nullable [] data) {
    boolean framed = data != null && data.length >= WIRE_HEADER_BYTES && data[0] == 0;
    if (framed && schemaIds.size() <= MOST_SCHEMAS) {
      schemaIds.add(ByteBuffer.wrap(data).getInt(1));
    }
  }

  /** Registers the schemas for {@code topic}, or says why the sink could not read them there. */
  Optional<String> register(String topic) {
    String converter = setting("");
    String strategy = setting("." + side + ".subject.name.strategy");
    if (schemaIds.isEmpty() || strategy.endsWith(".RecordNameStrategy")) {
      return Optional.empty();
    }
    if (converter.isEmpty()) {
      return Optional.of(
          "The letters' %ss seem to name schemas of a registry, but %s names no %s.converter. Copy the worker's converter settings into the file."
                  .formatted(side, sink, side)
              + BY_HAND);
    }
    if (!converter.startsWith("io.confluent.")) {
      return Optional.empty();
    }
    if (!strategy.matches("|.*\\.(Topic|Associated)NameStrategy")) {
      return Optional.of(
          "The sink's subjects are named by %s, which replay does not follow. Resend without --to-topic."
                  .formatted(strategy)
              + BY_HAND);
    }
    if (schemaIds.size() > MOST_SCHEMAS) {
      return Optional.of(
          "The letters have over "
              + MOST_SCHEMAS
              + " schemas. Resend without --to-topic."
              + BY_HAND);
    }
    try {
      copyTo(topic + "-" + side);
      return Optional.empty();
    } catch (IOException | IllegalArgumentException e) {
      return Optional.of(
          "The sink could not read the letters in %s, because their schemas could not be registered at %s.converter.schema.registry.url: %s"
                  .formatted(
                      topic,
                      side,
                      e instanceof RegistryRefusal
                          ? e.getMessage()
                          : e.getClass().getSimpleName() + ". Check that address.")
              + BY_HAND);
    }
  }

  private void copyTo(String subject) throws IOException {
    HttpService client =
        new HttpService(
            setting(".schema.registry.url").split(",", -1)[0], setting(".basic.auth.user.info"));
    for (int id : schemaIds) {
      HttpResponse<String> found = client.call("GET", "/schemas/ids/" + id, null);
      // No such schema: the letter is unreadable in any topic, and will come back as it is.
      if (found.statusCode() == NOT_FOUND) {
        continue;
      }
      String schema =
          new ObjectMapper()
              .readValue(body(found, subject), ObjectNode.class)
              .retain("schema", "schemaType", "references", "metadata", "ruleSet")
              .toString();
      HttpResponse<String> known = client.call("POST", "/subjects/" + subject, schema);
      body(
          known.statusCode() == NOT_FOUND
              ? client.call("POST", "/subjects/" + subject + "/versions", schema)
              : known,
          subject);
    }
  }

  private static String body(HttpResponse<String> answer, String subject) throws RegistryRefusal {
    if (answer.statusCode() == INCOMPATIBLE) {
      throw new RegistryRefusal(
          "the subject %s refuses them as incompatible. Set its compatibility to NONE, since it takes the schemas of several tables."
              .formatted(subject));
    }
    if (answer.statusCode() / 100 != 2) {
      throw new RegistryRefusal(
          "it answered with HTTP "
              + answer.statusCode()
              + ". Check the rights on "
              + subject
              + ".");
    }
    return answer.body();
  }

  private String setting(String suffix) {
    return sink.get(side + ".converter" + suffix);
  }

  /** The registry answered, and said no. */
  private static final class RegistryRefusal extends IOException {
    RegistryRefusal(String reason) {
      super(reason);
    }
  }
}
