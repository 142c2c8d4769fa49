/** {@code spanline status}. */
@NullMarked
package dev.spanline.tools.status;

import org.jspecify.annotations.NullMarked;
