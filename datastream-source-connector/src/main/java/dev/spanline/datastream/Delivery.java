package dev.spanline.datastream;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** A file on its way to Kafka. It ends when the last record is made and all of them are stored. */
final class Delivery {
  /** One more than the records on their way, until the last is made. */
  private final AtomicLong open = new AtomicLong(1);

  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** {@code last} says that no more will follow. */
  void made(int records, boolean last) {
    change(last ? records - 1 : records);
  }

  /** Called on the producer's thread. */
  void stored() {
    change(-1);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  void whenEnded(Runnable step) {
    ended.thenRun(step);
  }

  private void change(long by) {
    if (open.addAndGet(by) == 0) {
      ended.complete(true);
    }
  }
}
