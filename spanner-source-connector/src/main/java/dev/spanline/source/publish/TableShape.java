package dev.spanline.source.publish;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import dev.spanline.common.change.SourceInfo;
import dev.spanline.common.change.TableSchemas;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.source.config.ColumnFilter;
import dev.spanline.source.config.Concealment;
import dev.spanline.source.config.FieldNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table, with everything that decoding and publishing its rows needs worked out
 * once. A slot is the index of a column among those that are published.
 */
public final class TableShape {
  private final String table;
  private final String topic;
  private final List<CapturedColumn> captured;
  private final List<CapturedColumn> published;
  private final TableSchemas schemas;
  private final Map<String, Integer> slots = new HashMap<>();
  private final ValueCodec[] codecs;
  private final List<Integer> keySlots;
  private final int format;
  private final @Nullable Concealer[] concealers;

  TableShape(
      String table,
      String topic,
      List<CapturedColumn> captured,
      ColumnFilter filter,
      Concealment concealment,
      FieldNames fieldNames) {
    this.table = table;
    this.topic = topic;
    this.captured = captured;
    this.published = filter.published(table, captured);
    Map<String, String> fields = fieldNames.of(captured);
    this.concealers = new Concealer[published.size()];
    List<CapturedColumn> named = new ArrayList<>();
    for (CapturedColumn one : published) {
      Concealer concealer = Concealer.of(concealment, table, one);
      concealers[named.size()] = concealer;
      named.add(
          new CapturedColumn(
              one.name(),
              requireNonNull(fields.get(one.name())),
              concealer == null ? one.type() : concealer.type(),
              one.keyOrdinal()));
    }
    this.schemas = TableSchemas.of(topic, named);
    this.format =
        named.stream().allMatch(one -> one.name().equals(one.field()))
            ? SourceInfo.CURRENT_FORMAT
            : SourceInfo.ADJUSTED_NAMES_FORMAT;
    published.forEach(column -> slots.put(column.name(), slots.size()));
    this.codecs =
        published.stream().map(one -> new ValueCodec(one.type())).toArray(ValueCodec[]::new);
    this.keySlots =
        IntStream.range(0, published.size())
            .boxed()
            .filter(slot -> published.get(slot).isKey())
            .sorted(comparingInt(slot -> published.get(slot).keyOrdinal()))
            .toList();
  }

  public String table() {
    return table;
  }

  /** All that the stream captures, including what the column filter leaves out. */
  public List<CapturedColumn> captured() {
    return captured;
  }

  /** By slot. */
  public List<CapturedColumn> published() {
    return published;
  }

  /** In key order. */
  public List<Integer> keySlots() {
    return keySlots;
  }

  public List<String> namesOf(List<Integer> chosen) {
    return chosen.stream().map(slot -> published.get(slot).name()).toList();
  }

  public boolean hashesKey() {
    return keySlots.stream().anyMatch(slot -> concealers[slot] != null);
  }

  Row newRow() {
    return new Row(codecs.length);
  }

  /** Decodes a mod's keys. For a table with {@code PRIMARY KEY ()} they can be JSON's null. */
  public Row decodeKeys(String json) {
    Row keys = newRow();
    if (!keySlots.isEmpty()) {
      decode(json, keys);
    }
    return keys;
  }

  /** Adds the columns of one of a mod's JSON objects to a row. */
  public void decode(String json, Row row) {
    if (json.isEmpty() || json.equals("{}")) {
      return;
    }
    Integer slot = null;
    try (JsonParser parser = JsonParsers.openObject(json)) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        slot = slots.get(name);
        parser.nextToken();
        if (slot == null) {
          parser.skipChildren();
        } else {
          row.set(slot, codecs[slot].decode(parser, json));
        }
      }
    } catch (IOException | RuntimeException e) {
      throw unreadable(slot == null ? -1 : slot);
    }
  }

  /** Decodes a row of a read that asked for these slots. */
  public Row decode(List<Value> values, List<Integer> chosen) {
    Row row = newRow();
    for (int i = 0; i < chosen.size(); i++) {
      try {
        row.set(chosen.get(i), codecs[chosen.get(i)].decode(values.get(i)));
      } catch (IOException | RuntimeException e) {
        throw unreadable(chosen.get(i));
      }
    }
    return row;
  }

  /** The row's key as a read takes it. Equal keys give equal values. */
  public ListValue keyOf(Row row) {
    ListValue.Builder key = ListValue.newBuilder();
    for (int slot : keySlots) {
      key.addValues(codecs[slot].encode(row.get(slot)));
    }
    return key.build();
  }

  String topic() {
    return topic;
  }

  int format() {
    return format;
  }

  TableSchemas schemas() {
    return schemas;
  }

  Struct keyStruct(Row row) {
    Struct key = new Struct(schemas.key());
    List<Field> fields = schemas.key().fields();
    for (int i = 0; i < keySlots.size(); i++) {
      key.put(fields.get(i), publishedValue(row, keySlots.get(i)));
    }
    return key;
  }

  Struct rowStruct(Row row) {
    Struct image = new Struct(schemas.row());
    List<Field> fields = schemas.row().fields();
    for (int slot = 0; slot < codecs.length; slot++) {
      Object value = publishedValue(row, slot);
      if (value != null) {
        image.put(fields.get(slot), value);
      }
    }
    return image;
  }

  List<String> absentFrom(Row row) {
    if (row.isComplete()) {
      return List.of();
    }
    List<String> names = new ArrayList<>();
    for (int slot = 0; slot < codecs.length; slot++) {
      if (!row.has(slot)) {
        names.add(schemas.row().fields().get(slot).name());
      }
    }
    return names;
  }

  private @Nullable Object publishedValue(Row row, int slot) {
    Concealer concealer = concealers[slot];
    return concealer == null ? row.get(slot) : concealer.conceal(row.get(slot));
  }

  /** Has no cause, because parsers quote the values that they fail on. */
  private DataException unreadable(int slot) {
    if (slot < 0) {
      return new DataException(
          "Spanner sent a row of %s that is not valid JSON. To go on without that table, name it in table.exclude.list."
              .formatted(table));
    }
    CapturedColumn column = published.get(slot);
    String remedy =
        column.isKey()
            ? "that table, name it in table.exclude.list"
            : "that column, name it in column.exclude.list";
    return new DataException(
        "Spanner sent a value for %s.%s that is not a valid %s. To go on without %s."
            .formatted(table, column.name(), column.type(), remedy));
  }
}
