package dev.spanline.tools;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Reads the connectors that a command line names: from files, or from a running cluster. */
public final class ConnectorOptions {
  @Option(
      names = "--connect",
      paramLabel = "URL",
      converter = HttpService.Converter.class,
      description = "Connect's REST API. With it, a connector's name can stand for its file.")
  @Nullable HttpService connect;

  /** Throws a usage error if the argument names no connector. */
  public ConnectorFile read(String argument, CommandSpec command) {
    try {
      ConnectorFile file = ConnectorFile.of(argument, json(argument));
      if (file.name().isEmpty() || file.get("connector.class").isEmpty()) {
        throw new ConfigException(
            argument + " lacks name or connector.class. Give the file that you POST to Connect.");
      }
      file.unresolved()
          .forEach(
              key ->
                  command
                      .commandLine()
                      .getErr()
                      .printf(
                          "%s: %s names a secret that cannot be found on this machine.%n",
                          file, key));
      return file;
    } catch (ConfigException | ConnectApi.Failure e) {
      throw new ParameterException(command.commandLine(), e.getMessage(), e);
    }
  }

  private JsonNode json(String argument) {
    File file = new File(argument);
    if (connect != null && !file.isFile()) {
      return new ConnectApi(connect).config(argument);
    }
    try {
      return new ObjectMapper().readTree(file);
    } catch (JsonProcessingException e) {
      // The parser's own message may quote a secret.
      int line = e.getLocation() == null ? 1 : e.getLocation().getLineNr();
      throw new ConfigException(argument + " is not valid JSON at line " + line + ".");
    } catch (IOException e) {
      throw new ConfigException(
          argument + " cannot be read. If it is a connector's name, add --connect URL.");
    }
  }
}
