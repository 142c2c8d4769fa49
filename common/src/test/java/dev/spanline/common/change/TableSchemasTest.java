package dev.spanline.common.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.common.change.TableSchemas.CapturedColumn;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.junit.jupiter.api.Test;

class TableSchemasTest {
  private static final List<CapturedColumn> COLUMNS =
      List.of(
          new CapturedColumn("id", ColumnType.parse("INT64"), 2),
          new CapturedColumn("prices", ColumnType.parse("ARRAY<NUMERIC>"), 0),
          new CapturedColumn("region", ColumnType.parse("STRING"), 1));

  private final TableSchemas schemas = TableSchemas.of("my-shop.2024.Orders", COLUMNS);

  @Test
  void keyIsInKeyOrderAndRowInTableOrder() {
    assertThat(schemas.key().fields()).map(Field::name).containsExactly("region", "id");
    assertThat(TableSchemas.keyColumns(schemas.row())).containsExactly("region", "id");
    assertThat(schemas.row().fields()).map(Field::name).containsExactly("id", "prices", "region");
  }

  @Test
  void namesAreLegalInAvro() {
    assertThat(schemas.envelope().name()).isEqualTo("my_shop._2024.Orders.Envelope");
  }

  @Test
  void columnsAreOptionalWithoutDefaultsAndDeclareTheirType() {
    for (CapturedColumn column : COLUMNS) {
      var schema = schemas.row().field(column.name()).schema();
      assertThat(schema.isOptional()).isTrue();
      assertThat(schema.defaultValue()).isNull();
      assertThat(ColumnType.declaredBy(schema)).contains(column.type());
    }
    assertThat(schemas.row().field("prices").schema().valueSchema().isOptional()).isTrue();
  }
}
