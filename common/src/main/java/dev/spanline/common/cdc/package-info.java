/** Reads the change events that Debezium and the Spanline source write, for both sinks. */
@NullMarked
package dev.spanline.common.cdc;

import org.jspecify.annotations.NullMarked;
