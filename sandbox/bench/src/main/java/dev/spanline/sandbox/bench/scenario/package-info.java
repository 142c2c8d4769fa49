/** Which sides meet on which workload. */
@NullMarked
package dev.spanline.sandbox.bench.scenario;

import org.jspecify.annotations.NullMarked;
