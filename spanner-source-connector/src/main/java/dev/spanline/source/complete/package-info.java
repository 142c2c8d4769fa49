/** Reads the columns that an update left unchanged, to complete its row. */
@NullMarked
package dev.spanline.source.complete;

import org.jspecify.annotations.NullMarked;
