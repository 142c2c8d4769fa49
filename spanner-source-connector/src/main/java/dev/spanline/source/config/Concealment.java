package dev.spanline.source.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.spanline.common.change.TableSchemas.CapturedColumn;
import dev.spanline.common.config.Validation;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;

/** Chooses the columns that are masked or hashed, by the rules of an exclusion. */
public final class Concealment {
  private static final int SHORTEST_SECRET = 16;

  /** What is published in place of a column's values. */
  public enum Method {
    NONE,
    MASK,
    HASH
  }

  private final ColumnFilter unmasked;
  private final ColumnFilter unhashed;
  private final String secret;

  public Concealment(List<String> masked, List<String> hashed, String secret) {
    this.unmasked = new ColumnFilter(List.of(), masked);
    this.unhashed = new ColumnFilter(List.of(), hashed);
    this.secret = secret;
  }

  public static void validate(Validation validation) {
    if (validation.isGiven(SourceConfig.COLUMN_HASH)
        && validation.given(SourceConfig.HASH_SECRET).length() < SHORTEST_SECRET) {
      validation.reject(
          SourceConfig.HASH_SECRET,
          "%s needs a secret of at least %d characters, or values could be guessed from their hashes."
              .formatted(SourceConfig.COLUMN_HASH, SHORTEST_SECRET));
    }
  }

  public static String maskedKeyProblem(String column) {
    return "%s matches the key column %s, and masked keys would make all rows one. Name it in %s instead, and narrow the entry."
        .formatted(SourceConfig.COLUMN_MASK, column, SourceConfig.COLUMN_HASH);
  }

  /** A column that is in both lists is masked. */
  public Method of(String table, CapturedColumn column) {
    if (unmasked.accepts(table, column.name())) {
      return unhashed.accepts(table, column.name()) ? Method.NONE : Method.HASH;
    }
    if (column.isKey()) {
      throw new ConnectException(maskedKeyProblem(table + "." + column.name()));
    }
    return Method.MASK;
  }

  public byte[] secret() {
    return secret.getBytes(UTF_8);
  }
}
