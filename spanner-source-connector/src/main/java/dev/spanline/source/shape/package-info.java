/** Finds out which columns a table had at the time of a commit. */
@NullMarked
package dev.spanline.source.shape;

import org.jspecify.annotations.NullMarked;
