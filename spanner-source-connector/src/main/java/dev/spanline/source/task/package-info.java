/** Keeps blocking work off the task's thread. */
@NullMarked
package dev.spanline.source.task;

import org.jspecify.annotations.NullMarked;
