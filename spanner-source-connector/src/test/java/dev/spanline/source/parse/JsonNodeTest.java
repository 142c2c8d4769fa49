package dev.spanline.source.parse;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class JsonNodeTest {
  /** Jackson reads a text above 32 KB through a buffer, and values are cut out by position. */
  @Test
  void valuesOfALargeRecordAreCutOutWhereverTheParsersBufferEnds() throws IOException {
    String values = "{\"a\": [1, {\"b\": \"}\"}]}";
    for (int length = 33_000; length < 37_100; length++) {
      String json = "{\"pad\": \"" + "x".repeat(length) + "\", \"new_values\": " + values + "}";

      assertThat(JsonNode.parse(json).text("new_values")).isEqualTo(values);
    }
  }
}
