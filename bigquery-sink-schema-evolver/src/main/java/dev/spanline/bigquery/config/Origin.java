package dev.spanline.bigquery.config;

/**
 * Where a record comes from.
 *
 * @param database empty unless it is a change record
 * @param table {@code t} or {@code s.t}; the topic unless it is a change record
 */
public record Origin(String topic, String database, String table) {
  public static Origin ofTopic(String topic) {
    return new Origin(topic, "", topic);
  }

  /** PostgreSQL's usual schema is left out of the name. */
  public static Origin ofTable(String topic, String database, String schema, String table) {
    return new Origin(
        topic,
        database,
        schema.isEmpty() || schema.equals("public") ? table : schema + "." + table);
  }
}
