package dev.spanline.sink.kind;

import dev.spanline.common.cdc.Fields;
import dev.spanline.sink.convert.BytesEncoding;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a database that Datastream reads. Its shadow tables are the Dataflow template's too,
 * so they have the template's columns: {@code timestamp}, and then one or two for the log.
 */
public abstract non-sealed class DatastreamRules extends SourceRules {
  private final String readMethod;
  private final @Nullable String logColumn;
  private final @Nullable String offsetColumn;

  /** {@code readMethod} is how the events' {@code read_method} or {@code source_type} starts. */
  DatastreamRules(
      String readMethod,
      @Nullable String logColumn,
      @Nullable String offsetColumn,
      BytesEncoding bytesEncoding,
      OldRows oldRows) {
    super("spanline_position", bytesEncoding, oldRows);
    this.readMethod = readMethod;
    this.logColumn = logColumn;
    this.offsetColumn = offsetColumn;
  }

  /** The template's column for {@link SourcePosition#log}, if it has one. */
  public @Nullable String logColumn() {
    return logColumn;
  }

  /** The template's column for {@link SourcePosition#offset}, if it has one. */
  public @Nullable String offsetColumn() {
    return offsetColumn;
  }

  @Override
  boolean isNamed(String name) {
    return name.regionMatches(true, 0, readMethod, 0, readMethod.length());
  }

  public abstract SourcePosition position(
      SourceMetadata metadata, long millis, ChangeType type, String uuid);

  /** The position in the template's columns of a shadow row, which hold no tie-breakers. */
  public abstract SourcePosition fromTemplate(long millis, String log, long offset);

  /** An event's {@code source_metadata}; in the flattened form its names have a prefix. */
  public record SourceMetadata(Fields fields, String prefix) {
    /** The flattened form keeps what it does not lift to the top in a copy of the original. */
    public String text(String name) {
      String text = fields.text(prefix + name);
      return text.isEmpty() ? original().text(name) : text;
    }

    long number(String name) {
      return fields.get(prefix + name) != null
          ? fields.number(prefix + name, -1)
          : original().number(name, -1);
    }

    private Fields original() {
      Fields original = prefix.isEmpty() ? null : fields.child(prefix + "source");
      return original == null ? Fields.NONE : original;
    }
  }
}
