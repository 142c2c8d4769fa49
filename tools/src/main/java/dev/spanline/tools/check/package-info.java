/** Finds what will go wrong with some connectors, before they are deployed. */
@NullMarked
package dev.spanline.tools.check;

import org.jspecify.annotations.NullMarked;
