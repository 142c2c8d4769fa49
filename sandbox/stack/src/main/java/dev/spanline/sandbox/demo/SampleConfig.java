package dev.spanline.sandbox.demo;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.spanline.sandbox.stack.AvroRegistry;
import dev.spanline.sandbox.stack.Checkout;
import dev.spanline.sandbox.stack.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A file of {@code config/}: the body of a request that creates a connector. */
public record SampleConfig(String name, Map<String, String> config) {
  public static SampleConfig read(String file) {
    try {
      return new ObjectMapper()
          .readValue(Checkout.root().resolve("config").resolve(file).toFile(), SampleConfig.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same connector with the environment's Avro converter and addresses; all else stays. */
  public SampleConfig in(Environment environment) {
    Map<String, String> local = new TreeMap<>(config);
    for (String side : List.of("key.converter", "value.converter")) {
      if (AvroRegistry.CONFLUENT_CONVERTER.equals(config.get(side))) {
        local.remove(side + ".schema.registry.url");
        local.putAll(environment.avro().converterSettings(side));
      }
    }
    if (config.containsKey("datastream.path")) {
      local.put("storage.emulator.host", environment.storage().address());
      local.put("datastream.list.interval.ms", "1000");
    } else {
      local.putAll(
          config.containsKey("bigquery.dataset")
              ? environment.bigQuery().addressSettings()
              : environment.spanner().addressSettings());
    }
    return new SampleConfig(name, local);
  }

  public void writeTo(Path folder) {
    try {
      new ObjectMapper()
          .writerWithDefaultPrettyPrinter()
          .writeValue(folder.resolve(name + ".json").toFile(), this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
