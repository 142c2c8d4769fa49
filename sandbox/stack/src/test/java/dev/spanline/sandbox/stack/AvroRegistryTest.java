package dev.spanline.sandbox.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.sandbox.process.JsonHttp;
import dev.spanline.sandbox.registry.RegistryStandIn;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.SchemaBuilder.FieldAssembler;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AvroRegistryTest {
  private static final GenericRecord FIRST = row(fields().optionalLong("n"));

  private final RegistryStandIn standIn = new RegistryStandIn();
  private final AvroRegistry registry = AvroRegistry.onStandIn(standIn);

  @BeforeEach
  void registerFirstVersion() {
    registry.encode("t-value", FIRST);
  }

  @AfterEach
  void stop() {
    standIn.close();
  }

  @Test
  void aSchemaKeepsItsIdAcrossSubjects() {
    byte[] message = registry.encode("other-value", FIRST);

    assertThat(message).startsWith(0, 0, 0, 0, 1);
    assertThat(registry.decode(message)).isEqualTo(FIRST);
  }

  @Test
  void findsTheVersionOfASchemaWithinItsSubject() {
    Map<String, String> schema = Map.of("schema", FIRST.getSchema().toString());

    assertThat(
            JsonHttp.call("POST", standIn.url() + "/subjects/t-value", schema)
                .body()
                .path("version")
                .asInt())
        .isOne();
    assertThat(
            JsonHttp.call("POST", standIn.url() + "/subjects/u-value", schema)
                .body()
                .path("error_code")
                .asInt())
        .isEqualTo(40401);
  }

  @Test
  void acceptsAddedAndDroppedOptionalFields() {
    assertThat(registry.encode("t-value", row(fields().optionalString("s"))))
        .startsWith(0, 0, 0, 0, 2);
  }

  @Test
  void refusesARetypedFieldUnlessCompatibilityIsOff() {
    GenericRecord retyped = row(fields().optionalString("n"));
    assertThatThrownBy(() -> registry.encode("t-value", retyped))
        .hasMessageContaining("409")
        .hasMessageContaining("incompatible");

    registry.allowAnySchemaChange("t");
    assertThat(registry.decode(registry.encode("t-value", retyped))).isEqualTo(retyped);
  }

  private static FieldAssembler<Schema> fields() {
    return SchemaBuilder.record("Row").fields();
  }

  private static GenericRecord row(FieldAssembler<Schema> fields) {
    return new GenericRecordBuilder(fields.endRecord()).build();
  }
}
