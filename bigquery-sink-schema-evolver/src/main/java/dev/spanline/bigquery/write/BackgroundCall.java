package dev.spanline.bigquery.write;

import dev.spanline.bigquery.api.ApiFailure;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A lane's one blocking call in the background, whose outcome is handled on the task's thread. */
final class BackgroundCall {
  private final Background background;
  private final Consumer<ApiFailure> onFailure;
  private @Nullable CompletableFuture<Runnable> outcome;

  BackgroundCall(Background background, Consumer<ApiFailure> onFailure) {
    this.background = background;
    this.onFailure = onFailure;
  }

  void start(Runnable call) {
    start(
        () -> {
          call.run();
          return true;
        },
        done -> {});
  }

  <T> void start(Supplier<T> call, Consumer<T> then) {
    outcome =
        background.run(
            () -> {
              try {
                T result = call.get();
                return () -> then.accept(result);
              } catch (ApiFailure failure) {
                return () -> onFailure.accept(failure);
              }
            });
  }

  /** Until its outcome has been handled. */
  boolean isRunning() {
    return outcome != null;
  }

  /** The handler may start the next step. */
  void handleIfDone() {
    if (outcome != null && outcome.isDone()) {
      Runnable handler = outcome.join();
      outcome = null;
      handler.run();
    }
  }
}
