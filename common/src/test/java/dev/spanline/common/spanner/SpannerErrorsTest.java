package dev.spanline.common.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.http.HttpHeaders;
import com.google.api.client.http.HttpResponseException;
import com.google.auth.Retryable;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.OAuth2Credentials;
import com.google.spanner.v1.SpannerGrpc;
import io.grpc.Attributes;
import io.grpc.CallCredentials;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.SecurityLevel;
import io.grpc.Status;
import io.grpc.auth.MoreCallCredentials;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;

class SpannerErrorsTest {
  @Test
  void aTokenThatCannotBeFetchedForNowIsAskedForAgain() {
    assertThat(SpannerErrors.isTransient(afterRefresh(new SocketTimeoutException()))).isTrue();
    assertThat(SpannerErrors.isTransient(afterRefresh(answer(500)))).isTrue();
  }

  @Test
  void aRefusedTokenIsNot() {
    assertThat(SpannerErrors.isTransient(afterRefresh(answer(403)))).isFalse();
    assertThat(SpannerErrors.isTransient(afterRefresh(new Revoked()))).isFalse();
    assertThat(SpannerErrors.isTransient(Status.UNAUTHENTICATED)).isFalse();
  }

  @Test
  void theClientsOwnCausesAreNamedButNotWhatSpannerQuotes() {
    Status tls = Status.UNAVAILABLE.withCause(new SSLHandshakeException("unknown issuer"));

    assertThat(SpannerErrors.describeWithoutValues(tls)).contains("unknown issuer");
    assertThat(SpannerErrors.describe(afterRefresh(new Revoked()))).contains("invalid_grant");
    assertThat(SpannerErrors.describeWithoutValues(Status.INTERNAL.withDescription("key [7]")))
        .isEqualTo("INTERNAL");
  }

  private static IOException answer(int code) {
    return new IOException(new HttpResponseException.Builder(code, "", new HttpHeaders()).build());
  }

  /** What gRPC makes of a token refresh that fails in this way. */
  private static Status afterRefresh(IOException failure) {
    OAuth2Credentials credentials =
        new OAuth2Credentials() {
          @Override
          public AccessToken refreshAccessToken() throws IOException {
            throw failure;
          }
        };
    CompletableFuture<Status> outcome = new CompletableFuture<>();
    MoreCallCredentials.from(credentials)
        .applyRequestMetadata(
            new Request(),
            Runnable::run,
            new CallCredentials.MetadataApplier() {
              @Override
              public void apply(Metadata headers) {
                outcome.complete(Status.OK);
              }

              @Override
              public void fail(Status status) {
                outcome.complete(status);
              }
            });
    return outcome.join();
  }

  private static final class Revoked extends IOException implements Retryable {
    private static final long serialVersionUID = 1;

    Revoked() {
      super("invalid_grant");
    }

    @Override
    public boolean isRetryable() {
      return false;
    }

    @Override
    public int getRetryCount() {
      return 0;
    }
  }

  private static final class Request extends CallCredentials.RequestInfo {
    @Override
    public MethodDescriptor<?, ?> getMethodDescriptor() {
      return SpannerGrpc.getExecuteStreamingSqlMethod();
    }

    @Override
    public SecurityLevel getSecurityLevel() {
      return SecurityLevel.PRIVACY_AND_INTEGRITY;
    }

    @Override
    public String getAuthority() {
      return "localhost";
    }

    @Override
    public Attributes getTransportAttrs() {
      return Attributes.EMPTY;
    }
  }
}
