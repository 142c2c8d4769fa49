/** Runs the change stream's queries over gRPC, within the task's byte budget. */
@NullMarked
package dev.spanline.source.transport;

import org.jspecify.annotations.NullMarked;
