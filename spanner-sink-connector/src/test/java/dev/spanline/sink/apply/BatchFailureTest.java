package dev.spanline.sink.apply;

import static dev.spanline.sink.apply.MemoryStore.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.client.http.HttpHeaders;
import com.google.api.client.http.HttpResponseException;
import com.google.api.gax.grpc.GrpcStatusCode;
import com.google.api.gax.rpc.ApiExceptionFactory;
import com.google.api.gax.rpc.StatusCode;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.SpannerExceptionFactory;
import io.grpc.Status;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchFailureTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BLOCKED | NOT_FOUND | Parent row for row [1,2] in table c is missing. Row cannot be written.
          BLOCKED | NOT_FOUND | Parent row for row [table not found] in table c is missing.
          BLOCKED | NOT_FOUND | Row [database not found] in table t is missing. Row cannot be updated.
          BLOCKED | FAILED_PRECONDITION | Foreign key constraint `fk` is violated on table `t`.
          BLOCKED | FAILED_PRECONDITION | Integrity constraint violation during DELETE/REPLACE. Found child row [1,2] in table c.
          BLOCKED | FAILED_PRECONDITION | Foreign key constraint violation when deleting or updating referenced row(s): referencing row(s) found in table `c`
          FATAL | FAILED_PRECONDITION | KMS key required by the Spanner resource is not accessible.
          FATAL | FAILED_PRECONDITION | External key error: Could not find a key resource at the key URI.
          UNEXPLAINED | FAILED_PRECONDITION | The instance exceeds its storage limit.
          UNEXPLAINED | INVALID_ARGUMENT | Something new.
          UNEXPLAINED | OUT_OF_RANGE | Something new.
          UNEXPLAINED | NOT_FOUND | Something new.
          REFUSED | FAILED_PRECONDITION | Cannot write timestamps in the future, found: 2999-01-01T00:00:00+00:00
          REFUSED | INVALID_ARGUMENT | Invalid commit request: maximum size for a single column value is: 10485760 bytes.
          BLOCKED | ALREADY_EXISTS | Unique index violation on index by_u at index key [a,1].
          REFUSED | FAILED_PRECONDITION | New value exceeds the maximum size limit for this column: t.v, size: 9, limit: 2.
          REFUSED | FAILED_PRECONDITION | v must not be NULL in table t.
          REFUSED | OUT_OF_RANGE | Check constraint `t`.`ck` is violated for key (1)
          REFUSED | INVALID_ARGUMENT | The transaction contains too many mutations.
          REFUSED | RESOURCE_EXHAUSTED | Received message larger than max (104857601 vs. 104857600)
          SCHEMA_CHANGED | NOT_FOUND | Table not found: t
          SCHEMA_CHANGED | NOT_FOUND | Column not found in table t: v
          TRANSIENT | NOT_FOUND | Session not found: projects/p/instances/i/databases/d/sessions/s
          TRANSIENT | RESOURCE_EXHAUSTED | Server is overloaded.
          TRANSIENT | UNAVAILABLE | io exception
          TRANSIENT | DEADLINE_EXCEEDED | context timed out
          ABORTED | ABORTED | Transaction was aborted.
          FATAL | NOT_FOUND | Database not found: projects/p/instances/i/databases/d
          FATAL | PERMISSION_DENIED | Caller is missing IAM permission spanner.databases.write
          """)
  void sortsSpannersErrors(BatchFailure expected, ErrorCode code, String message) {
    assertThat(BatchFailure.of(failure(code, message))).isEqualTo(expected);
  }

  @Example
  void aTokenThatCannotBeFetchedForNowIsAskedForAgain() {
    assertThat(afterRefresh(new SocketTimeoutException())).containsOnly(BatchFailure.TRANSIENT);
    assertThat(afterRefresh(answer(500))).containsOnly(BatchFailure.TRANSIENT);
  }

  @Example
  void aRefusedTokenIsNot() {
    assertThat(afterRefresh(answer(403))).containsOnly(BatchFailure.FATAL);
    assertThat(afterRefresh(null)).containsOnly(BatchFailure.FATAL);
  }

  @Example
  void aColumnsNameIsNotTakenForTheCause() {
    Verdict verdict =
        Explanation.of(
            failure(ErrorCode.FAILED_PRECONDITION, "unique_code must not be NULL in table t."),
            Shop.CUSTOMERS);

    assertThat(verdict.toString()).contains("a NOT NULL column has no value");
  }

  @Property(seed = "37")
  void anExplanationRepeatsNoValueOfSpannersText(
      @ForAll ErrorCode code, @ForAll String before, @ForAll String after) {
    String message = before + " Row [s3cret] in column `b` " + after;

    Verdict verdict = Explanation.of(failure(code, message), Shop.CUSTOMERS);

    assertThat(verdict.toString())
        .contains("table customers", code.name(), "b)")
        .doesNotContain("s3cret");
  }

  private static IOException answer(int code) {
    return new IOException(new HttpResponseException.Builder(code, "", new HttpHeaders()).build());
  }

  /** The client wraps gRPC's status in one of two ways, depending on the call. */
  private static Stream<BatchFailure> afterRefresh(@Nullable IOException cause) {
    Exception status = Status.UNAUTHENTICATED.withCause(cause).asRuntimeException();
    StatusCode code = GrpcStatusCode.of(Status.Code.UNAUTHENTICATED);
    return Stream.of(status, ApiExceptionFactory.createException(status, code, false))
        .map(SpannerExceptionFactory::asSpannerException)
        .map(BatchFailure::of);
  }
}
