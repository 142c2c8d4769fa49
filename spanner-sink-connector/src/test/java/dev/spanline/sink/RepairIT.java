package dev.spanline.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Value;
import dev.spanline.common.spanner.Catalog;
import dev.spanline.sink.apply.GuardedWrites;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.order.RowKey;
import dev.spanline.sink.order.RowWrite;
import dev.spanline.sink.store.SpannerTarget;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class RepairIT {
  @Test
  void aRepairYieldsToAnEventThatComesAfterItHasLooked() {
    try (Databases databases =
            Databases.googleSql(true, "CREATE TABLE t (id INT64, v INT64) PRIMARY KEY (id)");
        RunningTask task = databases.start();
        SpannerTarget target =
            new SpannerSinkConfig(RunningTask.settings(databases.target(), databases.shadows()))
                .openTarget(() -> {})) {
      task.apply(
          Datastream.upsert("t", 1, "'id':1,'v':1"), Datastream.upsert("t", 1, "'id':2,'v':1"));
      Catalog catalog = target.schema().toCatalog();
      GuardedWrites repair =
          target.guardedWrites(catalog, catalog.table("t"), SourceKind.DATASTREAM_MYSQL);
      List<RowWrite> rows =
          LongStream.rangeClosed(1, 3)
              .mapToObj(Value::int64)
              .map(
                  id ->
                      new RowWrite(
                          new RowKey(catalog.table("t"), id),
                          RowWrite.MutationType.INSERT_OR_UPDATE,
                          new Value[] {id, Value.int64(9)}))
              .toList();

      repair.observe(rows.stream().map(RowWrite::key).toList());
      task.apply(Datastream.upsert("t", 2, "'id':2,'v':2"), Datastream.delete("t", 2, "'id':3"));
      repair.write(rows, Assertions::fail);

      assertThat(databases.rows("SELECT id, v FROM t ORDER BY id")).containsExactly("1 9", "2 2");
    }
  }
}
