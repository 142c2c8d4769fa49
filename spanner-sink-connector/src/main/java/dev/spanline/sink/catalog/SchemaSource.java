package dev.spanline.sink.catalog;

import dev.spanline.common.spanner.InformationSchema;
import java.util.Set;

/** Asks the target database about its schema. */
public interface SchemaSource {
  InformationSchema schema();

  /** The tables outside the default schema, each as {@code s.t}. */
  Set<String> qualifiedTables();
}
