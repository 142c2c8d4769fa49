/** A stand-in for Cloud Storage's JSON API, and the Pub/Sub emulator for its notifications. */
@NullMarked
package dev.spanline.sandbox.storage;

import org.jspecify.annotations.NullMarked;
