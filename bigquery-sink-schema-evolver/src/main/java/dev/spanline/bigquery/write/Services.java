package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.BigQuery;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** What the lanes of a task share. */
record Services(
    BigQuery bigQuery,
    TableKeeper tables,
    Background background,
    Rejections rejections,
    Supplier<Set<TopicPartition>> assignment,
    LongSupplier clock,
    Duration appendTimeout,
    Duration retryTimeout,
    LongAdder rowsWritten,
    LongAdder rowsSkipped,
    LongAdder retries) {}
