package dev.spanline.sink.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.Value;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.SpannerType;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.Schemas;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, a value is JSON and a type is one of the source's names. */
class ValueConverterTest {
  private static final Set<LossyConversion> EXACT = Set.of();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1 | plain | BOOL | true
          "OFF" | plain | BOOL | false
          "-9223372036854775808" | plain | INT64 | -9223372036854775808
          1000.0 | float | INT64 | 1000
          true | plain | INT64 | 1
          45.67 | float | FLOAT64 | 45.67
          45.66999816894531 | plain | FLOAT32 | 45.67
          0.10000000000000001 | plain | FLOAT64 | 0.1
          "-Infinity" | double | FLOAT32 | -Infinity
          NaN | plain | FLOAT64 | NaN
          -0.0 | plain | FLOAT64 | -0.0
          "12345.098760000000000000000000000000" | decimal | NUMERIC | 12345.09876
          12345678901234567890123456789.123456789 | plain | NUMERIC | 12345678901234567890123456789.123456789
          1.50 | plain | numeric | 1.50
          0.1234567890123 | plain | numeric | 0.1234567890123
          "NaN" | plain | numeric | NaN
          {"scale":2,"value":"/w=="} | io.debezium.data.VariableScaleDecimal | NUMERIC | -0.01
          "NULL" | plain | STRING(4) | NULL
          "😀😀" | plain | STRING(2) | 😀😀
          1.50 | plain | STRING(9) | 1.50
          {"a":[1.0,null]} | plain | STRING(20) | {"a":[1.0,null]}
          {"value":"Roma","length":30} | varchar | STRING(9) | Roma
          "3q0=" | bytes | STRING(9) | 3q0=
          19761 | date | STRING(30) | 2024-02-08
          1707380130500000 | timestamp-micros | STRING(30) | 2024-02-08T08:15:30.5Z
          9223372036825200000 | timestamp-micros | STRING(30) | infinity
          -9223372036854775808 | timestamp-micros | STRING(30) | -infinity
          2146033979 | date | STRING(30) | infinity
          -1 | unsigned | NUMERIC | 18446744073709551615
          29730050000 | time-interval-micros | STRING(30) | 08:15:30.050000
          -3020399000000 | time-interval-micros | STRING(30) | -838:59:59
          29730000000 | time-micros | STRING(30) | PT8H15M30S
          1 | io.debezium.time.NanoTime | STRING(30) | 00:00:00.000000001
          {"time":86399000000,"offset":36000000} | timeTz | STRING(30) | 23:59:59+10:00
          {"months":14,"hours":76,"micros":306789000} | interval | STRING(30) | P1Y2M3DT4H5M6.789S
          {"months":0,"hours":0,"micros":0} | interval | STRING(30) | PT0S
          {"timestamp":32503680000000001,"offset":3600000} | timestampTz | TIMESTAMP | 3000-01-01T00:00:00.000001000Z
          {"date":19761,"time":29730000000} | datetime | TIMESTAMP | 2024-02-08T08:15:30Z
          -1 | io.debezium.time.NanoTimestamp | TIMESTAMP | 1969-12-31T23:59:59.999999999Z
          "2024-02-08 08:15:30" | plain | TIMESTAMP | 2024-02-08T08:15:30Z
          "2024-02-08T08:15:30.25+0530" | plain | TIMESTAMP | 2024-02-08T02:45:30.250000000Z
          "2024-02-08T00:00:00.000Z" | plain | DATE | 2024-02-08
          "0001-01-01" | plain | DATE | 0001-01-01
          -86400000000 | timestamp-micros | DATE | 1969-12-31
          "AQI=" | io.debezium.data.Bits | INT64 | 513
          {"n":12345678901234567890.5} | plain | jsonb | {"n":12345678901234567890.5}
          "[1, 2]" | json | JSON | [1, 2]
          [["{}"],["1"]] | json | JSON | [[{}],[1]]
          "0123456789ABCDEF0123456789abcdef" | plain | UUID | 01234567-89ab-cdef-0123-456789abcdef
          [1,null] | plain | ARRAY<INT64> | [1,NULL]
          "[0]" | date | ARRAY<STRING(9)> | [0]
          [0] | date | ARRAY<DATE> | [1970-01-01]
          "a,b" | set | ARRAY<STRING(1)> | [a,b]
          {"nestedArray":[{"nestedArray":null,"elementValue":5}],"elementValue":null} | plain | bigint[] | [5]
          """)
  void converts(String json, String type, String column, String expected) throws Exception {
    assertThat(text(convert(Json.parse(json), SourceType.named(type), column, EXACT)))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "maybe" | plain | BOOL | neither true nor false
          1.5 | plain | INT64 | not a whole number
          "18446744073709551615" | plain | INT64 | 64 bits
          "NULL" | plain | INT64 | not a finite number
          1e400 | plain | FLOAT64 | too large
          1e999999999 | plain | STRING(MAX) | limit of 150000 digits
          1e29 | plain | NUMERIC | 29 digits
          "NaN" | plain | NUMERIC | not a finite number
          "abcde" | plain | STRING(4) | has 5 characters, and the column holds 4
          "\\ud800" | plain | STRING(4) | surrogate
          "abc" | plain | BYTES(4) | not hex
          "text_data" | plain | BYTES(MAX) | bytes.text.encoding
          "0011" | plain | BYTES(1) | has 2 bytes
          1707380130 | plain | TIMESTAMP | mapping.column.types
          "2024-02-30" | plain | DATE | not an ISO 8601 date
          "0000-00-00 00:00:00" | plain | TIMESTAMP | not an ISO 8601 date
          "2024-02-08T08:15:30.0000000001Z" | plain | TIMESTAMP | not an ISO 8601 date
          9223372036825200000 | timestamp-micros | TIMESTAMP | infinity to lossy
          9223372036854775807 | date | DATE | outside the range
          "{secret" | json | JSON | not JSON
          "1 2" | plain | jsonb | not JSON
          "0123" | plain | UUID | not a UUID
          [[1]] | plain | ARRAY<INT64> | array of arrays
          "a,b" | plain | ARRAY<STRING(1)> | not an array
          "word" | plain | TOKENLIST | cannot be written
          """)
  void refusesByNameWithoutQuotingTheValue(String json, String type, String column, String problem)
      throws Exception {
    Object raw = Json.parse(json);

    assertThatThrownBy(() -> convert(raw, SourceType.named(type), column, EXACT))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContainingAll("t.c (" + column + ")", problem)
        .hasMessageNotContaining(raw.toString())
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NUMERIC | 0.0000000005 | NUMERIC | 1E-9
          FLOAT | 9007199254740993 | FLOAT64 | 9.007199254740992E15
          FLOAT | 0.123456789012 | FLOAT32 | 0.12345679
          FLOAT | 1e-400 | FLOAT64 | 0.0
          DATE | "2024-02-08T23:00:00-02:00" | DATE | 2024-02-09
          BOOL | 2 | BOOL | true
          """)
  void losesDetailOnlyWhenThatLossIsAllowed(
      LossyConversion loss, String json, String column, String expected) throws Exception {
    Object raw = Json.parse(json);
    Set<LossyConversion> others = EnumSet.complementOf(EnumSet.of(loss));

    assertThatThrownBy(() -> convert(raw, SourceType.PLAIN, column, others))
        .hasMessageContaining("add " + loss.setting() + " to lossy.conversions");
    assertThat(text(convert(raw, SourceType.PLAIN, column, Set.of(loss)))).isEqualTo(expected);
  }

  @Test
  void roundsNumbersInsideJsonOnlyWhenAllowed() {
    String json = "{\"a\":[0.12345678901234567890123,18446744073709551615]}";

    assertThat(convert(json, SourceType.JSON, "JSON", EXACT)).isEqualTo(Value.json(json));
    assertThat(convert(json, SourceType.JSON, "JSON", Set.of(LossyConversion.JSON)))
        .isEqualTo(Value.json("{\"a\":[0.12345678901234568,18446744073709551615]}"));
  }

  @Test
  void aLongDoubleMayHaveBeenRoundedByAConverter() {
    assertThatThrownBy(() -> convert(1234567890.1234567, SourceType.PLAIN, "NUMERIC", EXACT))
        .hasMessageContaining("JsonConverter");
  }

  @Test
  void bytesComeFromIntegersBitsAndEachEncoding() {
    assertThat(convert(255L, SourceType.PLAIN, "BYTES(2)", EXACT)).isEqualTo(bytes(0, 255));
    assertThat(convert("AQI=", SourceType.BITS, "BYTES(2)", EXACT)).isEqualTo(bytes(2, 1));
    assertThat(convert("DEad", SourceType.PLAIN, "BYTES(2)", EXACT)).isEqualTo(bytes(0xde, 0xad));
    assertThat(BytesEncoding.UTF8.decode("é")).isEqualTo("é".getBytes(UTF_8));
    assertThatThrownBy(() -> BytesEncoding.BASE64.decode("hello1")).isInstanceOf(Refusal.class);
  }

  @Test
  void nullIsTypedAndIsRefusedByANotNullColumn() {
    Column required = Column.of("c", 0, "INT64").with(false, false, false);
    Table table = Schemas.table("t", List.of(required));

    assertThat(convert(null, SourceType.DATE, "ARRAY<DATE>", EXACT))
        .isEqualTo(Value.dateArray(null));
    assertThatThrownBy(
            () ->
                new ValueConverter(BytesEncoding.HEX, EXACT)
                    .convert(null, SourceType.PLAIN, table, required))
        .hasMessageContaining("t.c (INT64) is NULL");
  }

  @Property(seed = "1", tries = 500)
  void everyFloatSurvivesItsOwnText(@ForAll long bits) throws Exception {
    double wide = Double.longBitsToDouble(bits * 0x9E3779B97F4A7C15L);
    float narrow = Float.intBitsToFloat((int) (bits * 0x9E3779B9L));

    assertThat(Numbers.float64(Json.parse(Double.toString(wide)), EXACT))
        .isEqualByComparingTo(wide);
    assertThat(Numbers.float32(Json.parse(Float.toString(narrow)), EXACT))
        .isEqualByComparingTo(narrow);
    assertThat(Numbers.float32((double) narrow, EXACT)).isEqualByComparingTo(narrow);
  }

  @Property(seed = "2", tries = 500)
  void aNumericIsExactOrRefused(@ForAll long digits, @ForAll @IntRange(max = 14) int scale) {
    BigDecimal number = BigDecimal.valueOf(digits, scale);

    if (number.stripTrailingZeros().scale() <= 9) {
      assertThat(Numbers.numeric(number.toPlainString(), EXACT)).isEqualByComparingTo(number);
    } else {
      assertThatThrownBy(() -> Numbers.numeric(number, EXACT)).isInstanceOf(Refusal.class);
    }
  }

  @Property(seed = "3", tries = 500)
  void everySpellingOfATimestampIsTheSameInstant(
      @ForAll @LongRange(min = -62135500000L, max = 253402200000L) long seconds,
      @ForAll @IntRange(max = 999_999_999) int nanos,
      @ForAll @IntRange(min = -48, max = 48) int quarters) {
    Instant instant = Instant.ofEpochSecond(seconds, nanos);
    String zoned =
        DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
            instant.atOffset(ZoneOffset.ofTotalSeconds(quarters * 900)));

    assertThat(List.of(zoned, zoned.replace('T', ' '), instant.toString().replace("Z", "")))
        .map(Times::parse)
        .containsOnly(instant);
  }

  @Property(seed = "4", tries = 3000)
  void anyValueConvertsOrIsABadRecord(
      @ForAll("values") Object raw,
      @ForAll SourceType type,
      @ForAll SpannerType target,
      @ForAll boolean array) {
    Column column = new Column("c", 0, "?", target, array, 100, true, false, false);
    ValueConverter converter = new ValueConverter(BytesEncoding.BASE64, EXACT);
    try {
      assertThat(converter.convert(raw, type, Schemas.table("t", List.of(column)), column).isNull())
          .isFalse();
    } catch (BadRecordException e) {
      assertThat(e).hasMessageStartingWith("The value for t.c");
    }
  }

  @Provide
  Arbitrary<Object> values() {
    return JsonTest.anyValue();
  }

  private static Value convert(
      Object raw, SourceType type, String declared, Set<LossyConversion> allowed) {
    Column column = Column.of("c", 0, declared);
    return new ValueConverter(BytesEncoding.HEX, allowed)
        .convert(raw, type, Schemas.table("t", List.of(column)), column);
  }

  /** Value.toString shortens long text. */
  private static String text(Value value) {
    return switch (value.getType().getCode()) {
      case STRING, JSON, PG_JSONB, PG_NUMERIC -> value.getString();
      default -> value.toString();
    };
  }

  private static Value bytes(int... values) {
    byte[] bytes = new byte[values.length];
    for (int i = 0; i < values.length; i++) {
      bytes[i] = (byte) values[i];
    }
    return Value.bytes(ByteArray.copyFrom(bytes));
  }
}
