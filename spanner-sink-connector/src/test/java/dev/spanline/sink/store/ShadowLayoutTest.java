package dev.spanline.sink.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.spanner.Column;
import dev.spanline.common.spanner.Table;
import dev.spanline.sink.catalog.Schemas;
import dev.spanline.sink.kind.SourceKind;
import dev.spanline.sink.store.ShadowLayout.ShadowColumn;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShadowLayoutTest {
  @ParameterizedTest
  @CsvSource({
    "DATASTREAM_MYSQL, id, timestamp log_file log_position spanline_position",
    "DATASTREAM_POSTGRESQL, LSN, timestamp shadow_lsn spanline_position",
    "DATASTREAM_ORACLE, id, timestamp scn spanline_position",
    "DEBEZIUM_MYSQL, id, spanline_debezium_mysql_position",
    "DEBEZIUM_POSTGRESQL, id, spanline_debezium_postgresql_position",
    "SPANNER, id, spanline_spanner_position"
  })
  void storedColumnsKeepTheirNames(SourceKind kind, String key, String columns) {
    Table target = Schemas.table("t", List.of(Column.of(key, 0, "INT64")), key);

    assertThat(ShadowLayout.of(kind, target).all())
        .map(ShadowColumn::name)
        .containsExactly((columns + " spanline_cleared spanline_patches").split(" "));
  }
}
