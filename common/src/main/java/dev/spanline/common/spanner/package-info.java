/** Spanner as the source, the Spanner sink and the tools see it: types, schema, SQL and errors. */
@NullMarked
package dev.spanline.common.spanner;

import org.jspecify.annotations.NullMarked;
