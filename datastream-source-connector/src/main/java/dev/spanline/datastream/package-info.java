/** The connector that follows Datastream's bucket, and its task. */
@NullMarked
package dev.spanline.datastream;

import org.jspecify.annotations.NullMarked;
