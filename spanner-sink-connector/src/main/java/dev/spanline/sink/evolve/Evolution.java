package dev.spanline.sink.evolve;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.spanline.common.config.Keys;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** What the sink may add to the target by itself. */
public record Evolution(boolean createsTables, boolean addsColumns) {
  public static final Keys KEYS = new Keys();
  public static final String CREATE_TABLES =
      KEYS.add("target.tables.create", ConfigDef.Type.BOOLEAN, false, ConfigDef.Importance.HIGH)
          .doc("Whether the sink creates a table that the target lacks, at its first event.");
  public static final String ADD_COLUMNS =
      KEYS.add("target.columns.add", ConfigDef.Type.BOOLEAN, false, ConfigDef.Importance.HIGH)
          .doc(
              "Whether the sink adds a nullable column that the target lacks, at its first event.");

  private static final int MAX_NAME_LENGTH = 128;

  public static Evolution of(AbstractConfig config) {
    return new Evolution(config.getBoolean(CREATE_TABLES), config.getBoolean(ADD_COLUMNS));
  }

  /** A name as the sink would create it. Tables store the result, so it must never change. */
  public String legal(String name) {
    if (!createsTables && !addsColumns) {
      return name;
    }
    String legal = name.replaceAll("\\W", "_").replaceFirst("^(?![A-Za-z])", "x");
    // Names in another script would all become the same underscores.
    if (CharMatcher.ascii().matchesAllOf(name) && legal.length() <= MAX_NAME_LENGTH) {
      return legal;
    }
    return Ascii.truncate(legal, MAX_NAME_LENGTH / 2, "")
        + "_"
        + HexFormat.of().toHexDigits(name.hashCode());
  }

  /** The same for {@code t} or {@code s.t}. */
  public String legalTable(String name) {
    return Arrays.stream(name.split("\\.", 2)).map(this::legal).collect(joining("."));
  }
}
