/** Timestamps as the source keeps them. */
@NullMarked
package dev.spanline.source.time;

import org.jspecify.annotations.NullMarked;
