package dev.spanline.datastream.config;

import com.google.common.base.Preconditions;
import com.google.common.base.Strings;
import dev.spanline.common.config.TextRules;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef.Validator;

/** A folder of a bucket. The prefix is empty or ends in a slash, so that "a" does not take "ab". */
public record BucketPath(String bucket, String prefix) {
  private static final Pattern FORM =
      Pattern.compile("(?i:gs)://([a-z0-9][a-z0-9._-]{1,220}[a-z0-9])(?:/+([^*\\p{Cntrl}]*))?");

  static final Validator RULE =
      TextRules.matching(
          FORM.pattern(), "a folder in Cloud Storage, as gs://bucket/prefix, with no wildcard");

  static BucketPath parse(String text) {
    Matcher parts = FORM.matcher(text);
    Preconditions.checkArgument(parts.matches(), "Not a gs:// path: %s", text);
    String folder = Strings.nullToEmpty(parts.group(2)).replaceFirst("/+$", "");
    return new BucketPath(parts.group(1), folder.isEmpty() ? "" : folder + "/");
  }

  /** The address of one of the bucket's objects. */
  public String url(String name) {
    return "gs://" + bucket + "/" + name;
  }

  @Override
  public String toString() {
    return url(prefix);
  }
}
