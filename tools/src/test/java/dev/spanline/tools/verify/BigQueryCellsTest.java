package dev.spanline.tools.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.services.bigquery.model.TableFieldSchema;
import dev.spanline.common.change.ColumnType;
import dev.spanline.common.change.TableSchemas.CapturedColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BigQueryCellsTest {
  @ParameterizedTest
  @CsvSource({
    "INT64, STRING, 7, 7",
    "INT64, STRING, abc,",
    "BYTES, STRING, abc, YWJj",
    "STRING, BYTES, YWJj, abc",
    "STRING, BYTES, /w==,"
  })
  void aRetypedKeyFillsItsOlderColumnWhereItFits(
      String older, String type, String key, String expected) {
    Map<String, Object> cells = new HashMap<>();
    new BigQueryCells(List.of(field("id", older)))
        .fillOlderColumn(cells, new CapturedColumn("id", new ColumnType(type, false), 1), key);

    assertThat(cells.get("id")).isEqualTo(expected);
  }

  @Test
  void aMisfitGoesToTheTextSibling() {
    Map<String, Object> cells = new HashMap<>(Map.of("a", "838:59:59", "b", "08:00:00"));
    new BigQueryCells(
            List.of(
                field("a", "TIME"),
                field("a__string", "STRING"),
                field("b", "TIME"),
                field("b__string", "STRING")))
        .moveMisfits(cells);

    assertThat(cells).isEqualTo(Map.of("a__string", "838:59:59", "b", "08:00:00"));
  }

  private static TableFieldSchema field(String name, String type) {
    return new TableFieldSchema().setName(name).setType(type);
  }
}
