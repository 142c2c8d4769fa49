/** Decides who reads what, from where and in which order, from Connect's offsets alone. */
@NullMarked
package dev.spanline.source.lineage;

import org.jspecify.annotations.NullMarked;
