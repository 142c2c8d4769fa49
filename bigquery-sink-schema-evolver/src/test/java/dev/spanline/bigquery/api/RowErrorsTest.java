package dev.spanline.bigquery.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import dev.spanline.bigquery.schema.BigQueryType;
import dev.spanline.bigquery.schema.Descriptors;
import dev.spanline.bigquery.schema.RowField;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RowErrorsTest {
  private static final DescriptorProto ROW =
      Descriptors.of(
          List.of(column(1, "value"), column(2, "bar"), column(3, "bar_2"), column(4, "größe")));

  @Example
  void namesTheColumnAndTheCause() {
    assertThat(
            RowErrors.retell("Timestamp field value is out of range: 99 on field bar_2.", ROW)
                .words())
        .isEqualTo("the value of column bar_2 is out of range");
    assertThat(RowErrors.retell("Field value of größe cannot be empty.", ROW).words())
        .isEqualTo("the value of column größe is missing, though the column is REQUIRED");
    assertThat(RowErrors.retell("Something new.", ROW).words()).isEqualTo("a value is not valid");
  }

  @Property(seed = "1", tries = 300)
  void neverRepeatsAValue(@ForAll String around) {
    String message = "Field " + around + "secret" + around + " is bad on field bar.";

    assertThat(RowErrors.retell(message, ROW).words()).doesNotContain("secret");
  }

  private static RowField column(int number, String name) {
    return new RowField(number, name, BigQueryType.STRING, false, false, List.of());
  }
}
