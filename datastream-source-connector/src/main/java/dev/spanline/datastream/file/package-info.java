/** From a file's bytes to Kafka records, for the connector and for {@code spanline load}. */
@NullMarked
package dev.spanline.datastream.file;

import org.jspecify.annotations.NullMarked;
