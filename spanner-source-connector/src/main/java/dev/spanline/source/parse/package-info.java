/** Turns the rows of change stream queries, in either dialect, into events. */
@NullMarked
package dev.spanline.source.parse;

import org.jspecify.annotations.NullMarked;
