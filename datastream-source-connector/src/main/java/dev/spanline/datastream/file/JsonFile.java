package dev.spanline.datastream.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;

/**
 * Reads JSON events: one to a line, where a bad line costs only itself, or indented or in an array,
 * as tools such as jq save them.
 */
final class JsonFile {
  private static final int PEEK_BYTES = 4096;
  private static final Pattern DOCUMENT_START = Pattern.compile("[^\\[{\"]*(\\[|\\{[\\s\\x00]*\n)");
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(64 << 20)
                  .maxNumberLength(150_000)
                  .maxNestingDepth(200)
                  .build())
          .build();

  private JsonFile() {}

  static void read(InputStream in, long longestLine, EventFiles out) throws IOException {
    in.mark(PEEK_BYTES);
    String start = new String(in.readNBytes(PEEK_BYTES), ISO_8859_1);
    in.reset();
    if (DOCUMENT_START.matcher(start).lookingAt()) {
      readValues(JSON.createParser(in), 0, " The rest of the file is left out.", out);
    } else {
      readLines(
          new CutLines(in, longestLine),
          start.startsWith("\u00FF\u00FE") || start.startsWith("\u00FE\u00FF"),
          longestLine,
          out);
    }
  }

  private static void readLines(InputStream in, boolean utf16, long longest, EventFiles out) {
    // UTF-8 is decoded line by line, so that a stray byte is reported on its own line.
    BufferedReader lines =
        new BufferedReader(new InputStreamReader(in, (utf16 ? UTF_16 : ISO_8859_1).newDecoder()));
    long linesBefore = 0;
    try {
      for (String line = lines.readLine(); line != null; linesBefore++, line = lines.readLine()) {
        if ((utf16 ? 2L : 1L) * line.length() > longest) {
          out.refuse(
              ":" + (linesBefore + 1),
              "The line has over "
                  + longest
                  + " bytes, which is far more than a record may have. Raise producer.override.max.request.size and the topic's max.message.bytes.");
        } else {
          readLine(line, utf16, linesBefore, out);
        }
      }
    } catch (IOException e) {
      out.refuse(":" + (linesBefore + 1), "The file cannot be read to its end: " + e);
    }
  }

  private static void readLine(String line, boolean utf16, long linesBefore, EventFiles out)
      throws IOException {
    try {
      String text = utf16 ? line : asUtf8(line);
      text = text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
      readValues(JSON.createParser(text), linesBefore, "", out);
    } catch (CharacterCodingException e) {
      out.refuse(":" + (linesBefore + 1), "The line is not UTF-8. Save the file as UTF-8.");
    }
  }

  private static String asUtf8(String bytes) throws CharacterCodingException {
    return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1))).toString();
  }

  private static void readValues(
      JsonParser parser, long linesBefore, String consequence, EventFiles out) throws IOException {
    try (parser) {
      try {
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
          if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
            long line = linesBefore + parser.currentTokenLocation().getLineNr();
            out.accept(":" + line, tree(parser));
          }
        }
      } catch (JsonProcessingException e) {
        // An unquoted word or a field's name may be a row's value.
        String reason =
            e.getOriginalMessage()
                .replaceFirst("(?s) \\(start marker at .*", "")
                .replaceFirst("(?s)^Unrecognized token '.*?':", "Unrecognized token:")
                .replaceFirst("(?s)^(Duplicate (Object )?(field|property)) .*", "$1");
        out.refuse(
            ":" + (linesBefore + parser.currentLocation().getLineNr()),
            "Bad JSON near column %d: %s.%s"
                .formatted(parser.currentLocation().getColumnNr(), reason, consequence));
      }
    }
  }

  /** Unlike Jackson's own tree, this keeps each number exactly as it is spelled. */
  private static JsonNode tree(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = NODES.objectNode();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          parser.nextToken();
          object.set(name, tree(parser));
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(tree(parser));
        }
        yield array;
      }
      case VALUE_STRING -> NODES.textNode(parser.getText());
      case VALUE_NULL -> NODES.nullNode();
      default -> NODES.rawValueNode(new RawValue(parser.getText()));
    };
  }
}
