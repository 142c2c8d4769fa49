package dev.spanline.common.spanner;

import com.google.common.base.Throwables;
import dev.spanline.common.Calls;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Brings a rejected server certificate to light. gRPC calls that UNAVAILABLE, which Google's client
 * retries in silence, so it would look like a server that does not answer.
 */
final class CertificateWatch implements ClientInterceptor {
  private final String address;
  private final boolean failing;
  private final Consumer<String> warnings;
  private final AtomicBoolean warned = new AtomicBoolean();

  /** If {@code failing}, the call ends for good; if not, there is one warning for each outage. */
  CertificateWatch(String address, boolean failing, Consumer<String> warnings) {
    this.address = address;
    this.failing = failing;
    this.warnings = warnings;
  }

  @Override
  public <Q, R> ClientCall<Q, R> interceptCall(
      MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
    return Calls.onClose(next.newCall(method, options), (status, trailers) -> review(status));
  }

  Status review(Status status) {
    if (status.isOk()) {
      warned.set(false);
    }
    Optional<String> problem = problem(status);
    if (problem.isEmpty()) {
      return status;
    }
    if (failing) {
      // With its cause, this would pass for a token that can be had later.
      return Status.UNAUTHENTICATED.withDescription(problem.get());
    }
    if (!warned.getAndSet(true)) {
      warnings.accept(problem.get());
    }
    return status;
  }

  private Optional<String> problem(Status status) {
    Throwable cause = status.getCause();
    if (status.getCode() != Status.Code.UNAVAILABLE || cause == null) {
      return Optional.empty();
    }
    return Throwables.getCausalChain(cause).stream()
        .filter(CertificateException.class::isInstance)
        .findFirst()
        .map(
            rejection ->
                "A call to %s met a certificate that is not trusted (%s). Check %s, or add the certificate's authority to the JVM's trust store."
                    .formatted(
                        address,
                        Throwables.getRootCause(rejection).getMessage(),
                        SpannerSettings.ENDPOINT));
  }
}
