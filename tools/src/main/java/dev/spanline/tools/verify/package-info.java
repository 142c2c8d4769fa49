/** Compares a source database with the copy that a sink keeps of it, and repairs that copy. */
@NullMarked
package dev.spanline.tools.verify;

import org.jspecify.annotations.NullMarked;
