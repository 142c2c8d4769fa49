/** Keeps the target database's schema fresh while the task runs. */
@NullMarked
package dev.spanline.sink.catalog;

import org.jspecify.annotations.NullMarked;
