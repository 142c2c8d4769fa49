package dev.spanline.source.publish;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Value;
import com.google.protobuf.util.JsonFormat;
import com.google.protobuf.util.Values;
import dev.spanline.common.change.ColumnType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes one column's values, from a change record's JSON or from the result of a read. */
final class ValueCodec {
  private final ScalarCodec scalar;
  private final boolean array;

  ValueCodec(ColumnType type) {
    this.scalar = new ScalarCodec(type.element());
    this.array = type.array();
  }

  /** Decodes the value at which {@code parser}, reading {@code json}, stands. */
  @Nullable Object decode(JsonParser parser, String json) throws IOException {
    if (!array || parser.currentToken() == JsonToken.VALUE_NULL) {
      return element(parser, json);
    }
    if (parser.currentToken() != JsonToken.START_ARRAY) {
      throw new IllegalArgumentException();
    }
    List<@Nullable Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(element(parser, json));
    }
    return elements;
  }

  @Nullable Object decode(Value value) throws InvalidProtocolBufferException {
    if (!array || value.hasNullValue()) {
      return element(value);
    }
    if (!value.hasListValue()) {
      throw new IllegalArgumentException();
    }
    List<@Nullable Object> elements = new ArrayList<>(value.getListValue().getValuesCount());
    for (Value element : value.getListValue().getValuesList()) {
      elements.add(element(element));
    }
    return elements;
  }

  /** Encodes a part of a key, which is never an array. */
  Value encode(@Nullable Object value) {
    return value == null ? Values.ofNull() : scalar.encode(value);
  }

  private @Nullable Object element(JsonParser parser, String json) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      return null;
    }
    return scalar.parse(
        token.isStructStart() ? JsonParsers.rawText(parser, json) : parser.getText());
  }

  private @Nullable Object element(Value value) throws InvalidProtocolBufferException {
    return switch (value.getKindCase()) {
      case STRING_VALUE -> scalar.parse(value.getStringValue());
      case NUMBER_VALUE -> scalar.of(value.getNumberValue());
      case BOOL_VALUE -> scalar.parse(Boolean.toString(value.getBoolValue()));
      case LIST_VALUE, STRUCT_VALUE ->
          scalar.parse(JsonFormat.printer().omittingInsignificantWhitespace().print(value));
      case NULL_VALUE, KIND_NOT_SET -> null;
    };
  }
}
