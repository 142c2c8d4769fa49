package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.ApiFailure;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A lane's one blocking call, made on another thread. Its outcome is handled on the task's. */
final class BackgroundCall {
  private final Executor pool;
  private final Runnable onEnd;
  private @Nullable CompletableFuture<Runnable> running;

  BackgroundCall(Executor pool, Runnable onEnd) {
    this.pool = pool;
    this.onEnd = onEnd;
  }

  void start(Runnable call) {
    start(
        () -> {
          call.run();
          return true;
        },
        done -> {});
  }

  @SuppressWarnings("FutureReturnValueIgnored") // onEnd only wakes the task's thread.
  <T> void start(Supplier<T> call, Consumer<T> then) {
    running =
        CompletableFuture.supplyAsync(call, pool).thenApply(result -> () -> then.accept(result));
    running.whenComplete((result, error) -> onEnd.run());
  }

  /** True until its outcome has been handled. */
  boolean isRunning() {
    return running != null;
  }

  /** Handles the outcome, if there is one yet. That may start the next call. */
  void collect(Consumer<ApiFailure> onFailure) {
    CompletableFuture<Runnable> call = running;
    if (call == null || !call.isDone()) {
      return;
    }
    running = null;
    try {
      call.join().run();
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof ApiFailure failure)) {
        throw e;
      }
      onFailure.accept(failure);
    }
  }
}
