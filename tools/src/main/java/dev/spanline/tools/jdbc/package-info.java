/** The MySQL, MariaDB or PostgreSQL database that a Debezium connector reads, seen over JDBC. */
@NullMarked
package dev.spanline.tools.jdbc;

import org.jspecify.annotations.NullMarked;
