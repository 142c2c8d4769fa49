/** Every call to Cloud Storage and Pub/Sub. */
@NullMarked
package dev.spanline.datastream.bucket;

import org.jspecify.annotations.NullMarked;
