package dev.spanline.bigquery.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.bigquery.storage.v1.AppendRowsResponse;
import com.google.cloud.bigquery.storage.v1.RowError;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.rpc.Status;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import io.grpc.protobuf.StatusProto;
import java.net.SocketTimeoutException;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class WriteFailuresTest {
  private static final DescriptorProto ROW = DescriptorProto.getDefaultInstance();

  @Property(seed = "1")
  void aStatusMeansTheSameInAResponseAndAtTheEndOfACall(
      @ForAll @IntRange(min = 1, max = 16) int code,
      @ForAll String text,
      @ForAll byte[] damagedDetail) {
    Any detail =
        Any.newBuilder()
            .setTypeUrl("type.googleapis.com/google.cloud.bigquery.storage.v1.StorageError")
            .setValue(ByteString.copyFrom(damagedDetail))
            .build();
    Status status = Status.newBuilder().setCode(code).setMessage(text).addDetails(detail).build();

    ApiFailure inResponse =
        WriteFailures.of(AppendRowsResponse.newBuilder().setError(status).build(), ROW);

    assertThat(inResponse.kind())
        .isEqualTo(WriteFailures.of(StatusProto.toStatusRuntimeException(status)).kind())
        .isNotIn(Kind.BAD_ROWS, Kind.FATAL);
  }

  @Example
  void onlyADenialThatMayMeanAMissingTableIsWaitedOut() {
    assertThat(denial("Permission 'TABLES_GET' denied on resource 't' (or it may not exist)."))
        .isEqualTo(Kind.DENIED);
    assertThat(denial("Request is prohibited by organization's policy.")).isEqualTo(Kind.REFUSED);
    assertThat(denial("Request had insufficient authentication scopes.")).isEqualTo(Kind.REFUSED);
  }

  @Example
  void aTokenThatCannotBeFetchedForNowIsWaitedFor() {
    io.grpc.Status refused = io.grpc.Status.UNAUTHENTICATED;

    assertThat(
            WriteFailures.of(refused.withCause(new SocketTimeoutException()).asException()).kind())
        .isEqualTo(Kind.TRANSIENT);
    assertThat(WriteFailures.of(refused.asException()).kind()).isEqualTo(Kind.REFUSED);
  }

  private static Kind denial(String text) {
    return WriteFailures.of(io.grpc.Status.PERMISSION_DENIED.withDescription(text).asException())
        .kind();
  }

  @Property(seed = "2")
  void rowErrorsKeepTheirIndexAndNoneOfTheirText(
      @ForAll @IntRange(max = 9999) int index, @ForAll String text) {
    AppendRowsResponse response =
        AppendRowsResponse.newBuilder()
            .setError(Status.newBuilder().setCode(3).setMessage("secret"))
            .addRowErrors(RowError.newBuilder().setIndex(index).setMessage(text + "secret"))
            .build();

    ApiFailure failure = WriteFailures.of(response, ROW);

    assertThat(failure.rowProblems()).containsOnlyKeys(index);
    assertThat(failure.reason() + failure.rowProblems()).doesNotContain("secret");
  }
}
