package dev.spanline.sandbox.stack;

import dev.spanline.sandbox.spanner.SpannerInstance;
import dev.spanline.sandbox.storage.StorageStandIn;

/** What the demo and the integration tests need around the connectors, wherever it runs. */
public interface Environment {
  Topics topics();

  /** One worker that everyone shares, so no one may kill it. */
  ConnectCluster connect();

  /** A cluster of the caller's own, to be closed by the caller. */
  ConnectCluster startConnect(WorkerOptions options);

  AvroRegistry avro();

  SpannerInstance spanner();

  BigQueryProject bigQuery();

  StorageStandIn storage();
}
