package dev.spanline.tools;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.spanline.sandbox.process.Loopback;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectorOptionsTest {
  @TempDir Path folder;
  private final StringWriter output = new StringWriter();

  @Test
  void takesANameFromConnectWithAPasswordAndFillsInSecrets() throws IOException {
    Path secrets = Files.writeString(folder.resolve("secrets.properties"), "path=/not/a/bucket");
    byte[] config =
        new ObjectMapper()
            .writeValueAsBytes(
                Map.of(
                    "name",
                    "my files",
                    "connector.class",
                    "DatastreamFilesConnector",
                    "gcp.project.id",
                    "p",
                    "topic",
                    "${file:" + folder + "/absent:topic}",
                    "datastream.path",
                    "${file:" + secrets + ":path}"));
    HttpServer connect = HttpServer.create(Loopback.socketAddress(0), 0);
    connect.createContext(
        "/connectors/my files/config",
        exchange -> {
          boolean known =
              "Basic YTpwQHNz".equals(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.sendResponseHeaders(known ? 200 : 401, config.length);
          exchange.getResponseBody().write(config);
          exchange.close();
        });
    connect.start();
    try {
      String address = Loopback.address(connect.getAddress().getPort());
      assertThat(run("check", "--connect", "http://a:p%40ss@" + address + "/", "my files")).isOne();
      assertThat(output.toString())
          .contains("my files: topic names a secret", "datastream.path must be")
          .doesNotContain("datastream.path names a secret");

      assertThat(run("check", "--connect", "a:wrong@" + address, "my files")).isEqualTo(2);
      assertThat(output.toString()).contains("refuses the request").doesNotContain("wrong");
    } finally {
      connect.stop(0);
    }
  }

  @Test
  void aMistakeGetsItsMessageAndNoUsageText() {
    assertThat(run("replay", "--bootstrap-server", "127.0.0.1:1", "spanner-sink")).isEqualTo(2);

    assertThat(output.toString().lines())
        .containsExactly(
            "spanner-sink cannot be read. If it is a connector's name, add --connect URL.",
            "See spanline replay --help.");
  }

  private int run(String... arguments) {
    return Main.commandLine()
        .setOut(new PrintWriter(output, true))
        .setErr(new PrintWriter(output, true))
        .execute(arguments);
  }
}
