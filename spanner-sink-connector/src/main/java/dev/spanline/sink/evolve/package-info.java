/** Creates the target's tables and adds its columns, from what events say about their source. */
@NullMarked
package dev.spanline.sink.evolve;

import org.jspecify.annotations.NullMarked;
