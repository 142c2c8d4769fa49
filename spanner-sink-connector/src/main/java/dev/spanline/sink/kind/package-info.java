/** All that differs between kinds of source: how their positions are read, ordered and stored. */
@NullMarked
package dev.spanline.sink.kind;

import org.jspecify.annotations.NullMarked;
