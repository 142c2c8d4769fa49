/**
 * Reads the change events that Debezium and the Spanline source write, for both sinks. The sinks
 * differ in three ways in what they make of Debezium's events, and their tables hold the results:
 *
 * <ul>
 *   <li>Order. The Spanner sink uses the {@link LogPosition}; the BigQuery sink uses the time at
 *       which Debezium read the event ({@code ReadTimeOrder}).
 *   <li>BIT(n). The Spanner sink applies {@link LogicalType#bigEndianBits}; the BigQuery sink keeps
 *       the bytes as they are sent ({@code Scalars.logical}).
 *   <li>{@link UnavailableValues}. The Spanner sink looks for a configured placeholder, but not in
 *       MySQL's events ({@code MySqlSource}); the BigQuery sink looks for the default one in all
 *       events ({@code RecordEncoder}).
 * </ul>
 */
@NullMarked
package dev.spanline.common.cdc;

import org.jspecify.annotations.NullMarked;
