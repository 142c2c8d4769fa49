package dev.spanline.it.migration;

import com.google.cloud.spanner.Dialect;
import dev.spanline.it.migration.Server.Product;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** What one seed varies. */
record Choices(
    Product product,
    Dialect dialect,
    boolean separateShadows,
    boolean avro,
    boolean gtids,
    boolean compressed,
    boolean wholeRows,
    boolean awkwardValues,
    String onDelete,
    Map<String, String> debezium,
    List<Upset> upsets) {
  /** What happens between the transactions. */
  enum Upset {
    DDL,
    KILL,
    BLOCKING_SNAPSHOT,
    INCREMENTAL_SNAPSHOT,
    GAP,
    RESET,
    PROMOTION
  }

  static Choices of(int seed, Random random) {
    Product product = Product.values()[seed % 3];
    boolean postgres = product == Product.POSTGRES;
    Map<String, String> debezium = new TreeMap<>();
    debezium.put("decimal.handling.mode", pick(random, "precise", "precise", "string"));
    debezium.put("binary.handling.mode", pick(random, "bytes", "bytes", "base64", "hex"));
    debezium.put("provide.transaction.metadata", pick(random, "true", "true", "false"));
    debezium.put(
        "time.precision.mode",
        postgres
            ? pick(
                random,
                "adaptive",
                "adaptive",
                "adaptive_time_microseconds",
                "microseconds",
                "connect")
            : pick(
                random,
                "adaptive_time_microseconds",
                "adaptive_time_microseconds",
                "adaptive_time_microseconds",
                "connect"));
    if (!postgres) {
      debezium.put("bigint.unsigned.handling.mode", pick(random, "precise", "long"));
      debezium.put("column.propagate.source.type", pick(random, ".*", ".*", "none"));
    }
    // Every third seed of a product has the same one of these, so that 9 seeds cover them all.
    Upset last = List.of(Upset.GAP, Upset.RESET, Upset.PROMOTION).get(seed / 3 % 3);
    List<Upset> upsets =
        new ArrayList<>(
            List.of(
                Upset.DDL,
                Upset.KILL,
                pick(random, Upset.BLOCKING_SNAPSHOT, Upset.INCREMENTAL_SNAPSHOT),
                last));
    Collections.shuffle(upsets, random);
    return new Choices(
        product,
        pick(random, Dialect.values()),
        random.nextBoolean(),
        random.nextInt(3) == 0,
        random.nextBoolean() || last == Upset.PROMOTION,
        product == Product.MYSQL && random.nextBoolean(),
        random.nextInt(4) > 0,
        random.nextInt(3) == 0,
        pick(random, "CASCADE", "SET NULL"),
        debezium,
        upsets);
  }

  boolean isPostgres() {
    return product == Product.POSTGRES;
  }

  @SafeVarargs
  static <T> T pick(Random random, T... options) {
    return options[random.nextInt(options.length)];
  }
}
