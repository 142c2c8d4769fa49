package dev.spanline.common.config;

import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.jspecify.annotations.Nullable;

/** A group of config keys. Each is declared once, with its name, default and meaning together. */
public final class Keys {
  /** A key that lacks only its description. */
  public interface Undocumented {
    /** Defines the key, and returns its name. */
    String doc(String text);
  }

  private final ConfigDef definition = new ConfigDef();

  public Keys(Keys... included) {
    for (Keys group : included) {
      group.definition.configKeys().values().forEach(definition::define);
    }
  }

  public Undocumented add(
      String name, ConfigDef.Type type, Object otherwise, Importance importance) {
    return add(name, type, otherwise, null, importance);
  }

  public Undocumented add(
      String name,
      ConfigDef.Type type,
      Object otherwise,
      @Nullable Validator rule,
      Importance importance) {
    return text -> {
      definition.define(name, type, otherwise, rule, importance, text);
      return name;
    };
  }

  /** A copy, which the caller may change. */
  public ConfigDef definition() {
    return new ConfigDef(definition);
  }
}
