/** Which files have been read, and the offsets that say so. */
@NullMarked
package dev.spanline.datastream.progress;

import org.jspecify.annotations.NullMarked;
