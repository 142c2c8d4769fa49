package dev.spanline.source.publish;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;

/** Streams through the JSON that change records hold. */
public final class JsonParsers {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          // Spanner bounds the size of a value; a 10 MB JSON column can exceed Jackson's default.
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .disable(StreamReadFeature.INCLUDE_SOURCE_IN_LOCATION)
          .build();

  private JsonParsers() {}

  /** A parser that stands on the opening brace of {@code json}. */
  public static JsonParser openObject(String json) throws IOException {
    JsonParser parser = FACTORY.createParser(json);
    if (parser.nextToken() != JsonToken.START_OBJECT) {
      parser.close();
      throw new IOException("Expected a JSON object.");
    }
    return parser;
  }

  /** Skips the object or array at which the parser stands, and returns its text. */
  public static String rawText(JsonParser parser, String json) throws IOException {
    int start = (int) parser.currentTokenLocation().getCharOffset();
    parser.skipChildren();
    return json.substring(start, (int) parser.currentTokenLocation().getCharOffset() + 1);
  }
}
