package dev.spanline.source.spanner;

import com.google.protobuf.ByteString;
import com.google.protobuf.Value;
import com.google.spanner.v1.BeginTransactionRequest;
import com.google.spanner.v1.DeleteSessionRequest;
import com.google.spanner.v1.Partition;
import com.google.spanner.v1.PartitionReadRequest;
import com.google.spanner.v1.ReadRequest;
import com.google.spanner.v1.TransactionSelector;
import dev.spanline.common.spanner.SpannerErrors;
import java.util.List;
import java.util.function.Predicate;

/**
 * A read that Spanner cuts into partitions. They live as long as their session, which this owns.
 */
public final class PartitionedRead implements AutoCloseable {
  private final DatabaseReader database;
  private final ReadRequest.Builder request;
  private final long at;

  /** {@code request} names the table, columns and keys, and whether to use Data Boost. */
  public PartitionedRead(DatabaseReader database, ReadRequest request, long at) {
    this.database = database;
    this.request =
        request.toBuilder()
            .setSession(DatabaseReader.result(database.createSession(false)).getName());
    this.at = at;
  }

  /** Begins the transaction and returns the tokens of its partitions. */
  public List<ByteString> partition() {
    BeginTransactionRequest begin =
        BeginTransactionRequest.newBuilder()
            .setSession(request.getSession())
            .setOptions(DatabaseReader.readOnly(at))
            .build();
    ByteString transaction = DatabaseReader.result(database.stub().beginTransaction(begin)).getId();
    request.setTransaction(TransactionSelector.newBuilder().setId(transaction));
    PartitionReadRequest partition =
        PartitionReadRequest.newBuilder()
            .setSession(request.getSession())
            .setTransaction(request.getTransaction())
            .setTable(request.getTable())
            .addAllColumns(request.getColumnsList())
            .setKeySet(request.getKeySet())
            .build();
    return DatabaseReader.result(database.stub().partitionRead(partition))
        .getPartitionsList()
        .stream()
        .map(Partition::getPartitionToken)
        .toList();
  }

  /**
   * Passes on the rows of one partition, in no order, for as long as {@code wantsMore} says so.
   * After an error that passes, it starts that partition again.
   */
  public void read(ByteString token, Predicate<List<Value>> wantsMore) {
    database.retrying(
        () -> {
          try (Rows rows = database.read(request.setPartitionToken(token))) {
            List<Value> row = rows.next();
            while (row != null && wantsMore.test(row)) {
              row = rows.next();
            }
            return true;
          }
        },
        status -> SpannerErrors.isTransient(status) && !SpannerErrors.isSessionLost(status));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Spanner drops an idle session after an hour.
  public void close() {
    database
        .stub()
        .deleteSession(DeleteSessionRequest.newBuilder().setName(request.getSession()).build());
  }
}
