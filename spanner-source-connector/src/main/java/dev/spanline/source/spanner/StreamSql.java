package dev.spanline.source.spanner;

import com.google.protobuf.util.Structs;
import com.google.protobuf.util.Values;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.Type;
import com.google.spanner.v1.TypeCode;
import dev.spanline.common.spanner.SqlDialect;
import dev.spanline.source.time.Nanos;
import java.time.Duration;

/** Spells the queries of one change stream. */
public record StreamSql(SqlDialect dialect, String stream, Duration heartbeat) {
  /**
   * The query for one partition, or for the list of partitions if the token is empty. It has no end
   * time, because a query that reaches its end looks the same as one that stops early.
   */
  public ExecuteSqlRequest.Builder query(String token, long start) {
    String text =
        dialect.isPostgres()
            ? "SELECT * FROM \"spanner\".\"read_json_%s\"($1, NULL, $2, $3, NULL)"
            : "SELECT ChangeRecord FROM READ_%s(start_timestamp => @p1, end_timestamp => NULL, partition_token => @p2, heartbeat_milliseconds => @p3)";
    return ExecuteSqlRequest.newBuilder()
        .setSql(text.formatted(stream))
        .setParams(
            Structs.of(
                "p1", Values.of(Nanos.text(start)),
                "p2", token.isEmpty() ? Values.ofNull() : Values.of(token),
                "p3", Values.of(Long.toString(heartbeat.toMillis()))))
        .putParamTypes("p1", type(TypeCode.TIMESTAMP))
        .putParamTypes("p2", type(TypeCode.STRING))
        .putParamTypes("p3", type(TypeCode.INT64));
  }

  private static Type type(TypeCode code) {
    return Type.newBuilder().setCode(code).build();
  }
}
