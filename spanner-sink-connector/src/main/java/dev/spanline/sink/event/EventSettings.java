package dev.spanline.sink.event;

import static java.util.stream.Collectors.toSet;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import com.google.common.base.Ascii;
import dev.spanline.common.cdc.UnavailableValues;
import dev.spanline.common.config.Keys;
import dev.spanline.common.config.Validation;
import dev.spanline.sink.convert.BytesEncoding;
import dev.spanline.sink.convert.LossyConversion;
import dev.spanline.sink.convert.ValueConverter;
import dev.spanline.sink.evolve.Evolution;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.mapping.MappingSettings;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef.ValidList;
import org.apache.kafka.common.config.ConfigDef.ValidString;

/** The keys that say how events are read, mapped and converted. */
public final class EventSettings {
  private static final String AUTO = "auto";
  private static final String IGNORE = "ignore";

  public static final Keys KEYS =
      new Keys(MappingSettings.KEYS, UnavailableValues.KEYS, Evolution.KEYS);

  static final String UNKNOWN_COLUMNS =
      KEYS.add("mapping.unknown.columns", STRING, "fail", ValidString.in("fail", IGNORE), MEDIUM)
          .doc(
              "What an event column that the target lacks does: fail makes the event a bad record,"
                  + " and ignore leaves the value out and logs the column once.");

  static {
    KEYS.add(BytesEncoding.KEY, STRING, AUTO, ValidString.in(AUTO, "hex", "base64", "utf8"), MEDIUM)
        .doc(
            "How text for a BYTES column is decoded. auto is hex for Datastream's MySQL and Oracle"
                + " events, and base64 for all others.");
    KEYS.add(
            LossyConversion.KEY,
            LIST,
            "",
            ValidList.in(
                Arrays.stream(LossyConversion.values())
                    .map(LossyConversion::setting)
                    .toArray(String[]::new)),
            MEDIUM)
        .doc(
            "The losses to accept in place of refusing a value: numeric (round half-up to nine"
                + " decimals), float (take the nearest), json (round its numbers to FLOAT64), date"
                + " (drop the time of day), bool (any integer but zero is true) and infinity"
                + " (take the first or last date or time).");
  }

  private EventSettings() {}

  public static void validate(Validation validation) {
    MappingSettings.validate(validation);
    UnavailableValues.validate(validation);
  }

  public static boolean ignoresUnknownColumns(AbstractConfig config) {
    return IGNORE.equals(config.getString(UNKNOWN_COLUMNS));
  }

  static Map<SourceKind, ValueConverter> converters(AbstractConfig config) {
    Set<LossyConversion> allowed =
        config.getList(LossyConversion.KEY).stream()
            .map(name -> LossyConversion.valueOf(Ascii.toUpperCase(name)))
            .collect(toSet());
    Map<SourceKind, ValueConverter> converters = new EnumMap<>(SourceKind.class);
    for (SourceKind kind : SourceKind.values()) {
      converters.put(kind, new ValueConverter(encoding(config, kind), allowed));
    }
    return converters;
  }

  private static BytesEncoding encoding(AbstractConfig config, SourceKind kind) {
    String setting = config.getString(BytesEncoding.KEY);
    return setting.equals(AUTO)
        ? kind.rules().bytesEncoding()
        : BytesEncoding.valueOf(Ascii.toUpperCase(setting));
  }
}
