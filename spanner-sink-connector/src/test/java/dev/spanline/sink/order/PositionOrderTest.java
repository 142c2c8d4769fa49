package dev.spanline.sink.order;

import static dev.spanline.sink.kind.ChangeType.DELETE;
import static dev.spanline.sink.kind.ChangeType.INSERT;
import static dev.spanline.sink.kind.ChangeType.UPDATE;
import static dev.spanline.sink.kind.Positions.datastreamMySql;
import static dev.spanline.sink.kind.Positions.datastreamOracle;
import static dev.spanline.sink.kind.Positions.datastreamPostgres;
import static dev.spanline.sink.kind.Positions.debeziumMySql;
import static dev.spanline.sink.kind.Positions.debeziumPostgres;
import static dev.spanline.sink.kind.Positions.spanner;
import static dev.spanline.sink.order.PositionOrder.compare;
import static dev.spanline.sink.order.PositionOrder.outlives;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.common.change.Position;
import dev.spanline.common.sink.BadRecordException;
import dev.spanline.sink.kind.SourcePosition;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PositionOrderTest {
  @Example
  void mySqlGoesByFileThenPositionThenTime() {
    assertAscending(
        datastreamMySql(9_000, "", -1, INSERT, ""),
        datastreamMySql(9_000, "", 0, INSERT, ""),
        datastreamMySql(5_000, "bin.000009", 900, UPDATE, ""),
        datastreamMySql(4_000, "bin.999999", 4, UPDATE, ""),
        datastreamMySql(3_000, "bin.1000000", 4, UPDATE, ""),
        datastreamMySql(2_900, "bin.1000000", 5, DELETE, ""),
        datastreamMySql(2_100, "bin.1000000", 5, INSERT, ""),
        datastreamMySql(2_100, "bin.1000000", 5, UPDATE, ""),
        datastreamMySql(2_200, "bin.1000000", 5, UPDATE, ""),
        datastreamMySql(3_000, "bin.1000000", 5, DELETE, ""),
        datastreamMySql(6_000, "another-server.000001", 4, UPDATE, ""));
  }

  @Example
  void postgreSqlAndOracleGoBySecondsFirst() {
    assertAscending(
        datastreamPostgres(1_000, "FFFFFFFF/0", UPDATE, ""),
        datastreamPostgres(2_900, "", INSERT, ""),
        datastreamPostgres(2_800, "9/FFFFFFFF", UPDATE, ""),
        datastreamPostgres(2_700, "10", UPDATE, ""),
        datastreamPostgres(2_600, "10/a", UPDATE, ""));
    assertAscending(
        datastreamOracle(1_000, 99, "", 0, INSERT, ""),
        datastreamOracle(2_900, 7, "", 0, INSERT, ""),
        datastreamOracle(2_800, 7, " 0x01.0a ", 9, UPDATE, ""),
        datastreamOracle(2_700, 7, "0x01.0b", 2, UPDATE, ""),
        datastreamOracle(2_600, 7, "0x01.0b", 10, DELETE, ""));
  }

  @Example
  void debeziumAndSpannerGoByTheLogWithSnapshotsLowest() {
    assertAscending(
        debeziumMySql(9_000, true, "bin.000005", 4, 0, INSERT),
        debeziumMySql(8_000, false, "bin.000001", 4, 0, UPDATE),
        debeziumMySql(7_000, false, "bin.000001", 4, 1, DELETE),
        debeziumMySql(6_000, false, "bin.000001", 5, 0, UPDATE));
    assertAscending(
        debeziumPostgres(9_000, true, 50, INSERT),
        debeziumPostgres(8_000, true, 60, INSERT),
        debeziumPostgres(7_000, false, 10, DELETE),
        debeziumPostgres(7_000, false, 10, INSERT),
        debeziumPostgres(6_000, false, 11, UPDATE));
    assertAscending(
        spanner(new Position(1, 9, 9)),
        spanner(new Position(2, 0, 9)),
        spanner(new Position(2, 1, 0)),
        spanner(new Position(2, 1, 1)));
  }

  @Example
  void aPositionThatTheTemplateStoredTiesWithAllThatItCouldBe() {
    SourcePosition stored = datastreamOracle(2_500, 7, "0x01", 3, UPDATE, "").withoutTieBreakers();

    assertThat(compare(datastreamOracle(2_999, 7, "0x09", 9, UPDATE, ""), stored)).isZero();
    assertThat(compare(datastreamOracle(2_000, 8, "", 0, DELETE, ""), stored)).isPositive();
  }

  @Example
  void aSnapshotRowOutlivesOnlyADeleteThatCameBeforeItWasRead() {
    SourcePosition delete = datastreamMySql(5_000, "bin.000001", 4, DELETE, "");
    SourcePosition logged = debeziumPostgres(5_000, false, 50, DELETE);

    assertThat(outlives(datastreamMySql(5_900, "", 0, INSERT, ""), delete)).isFalse();
    assertThat(outlives(datastreamMySql(6_000, "", 0, INSERT, ""), delete)).isTrue();
    assertThat(outlives(debeziumPostgres(9_000, true, 40, INSERT), logged)).isFalse();
    assertThat(outlives(debeziumPostgres(9_000, true, 60, INSERT), logged)).isTrue();
  }

  @Property(seed = "33")
  void anLsnIsReadAsTwoUnsignedHalves(@ForAll long lsn) {
    String text = "%X/%x".formatted(lsn >>> 32, (int) lsn);

    assertThat(datastreamPostgres(0, text, UPDATE, "").offset()).isEqualTo(lsn);
  }

  @Example
  void anyOtherLsnIsABadRecord() {
    for (String lsn : List.of("0/1/2", "-1/0", "123456789/0", "0x1/2")) {
      assertThatThrownBy(() -> datastreamPostgres(0, lsn, UPDATE, ""))
          .isInstanceOf(BadRecordException.class);
    }
  }

  private static void assertAscending(SourcePosition... positions) {
    for (int i = 0; i < positions.length; i++) {
      for (int j = 0; j < positions.length; j++) {
        assertThat(Integer.signum(compare(positions[i], positions[j])))
            .as("%s against %s", positions[i], positions[j])
            .isEqualTo(Integer.compare(i, j));
      }
    }
  }
}
