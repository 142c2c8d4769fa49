/** The settings. */
@NullMarked
package dev.spanline.datastream.config;

import org.jspecify.annotations.NullMarked;
