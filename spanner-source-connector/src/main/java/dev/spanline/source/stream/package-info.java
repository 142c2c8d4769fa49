/** Publishes the events of each change stream partition, in commit order. */
@NullMarked
package dev.spanline.source.stream;

import org.jspecify.annotations.NullMarked;
