package dev.spanline.sandbox.process;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Calls a JSON API. */
public final class JsonHttp {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Duration TIMEOUT = Duration.ofSeconds(100);

  private JsonHttp() {}

  /** An answer; {@code status} is {@link #UNREACHABLE} if none came. */
  public record Reply(String request, int status, JsonNode body) {
    public static final int UNREACHABLE = 0;

    public boolean succeeded() {
      return status / 100 == 2;
    }

    public JsonNode bodyOrThrow() {
      if (!succeeded()) {
        throw new SandboxException("%s gave %d: %s".formatted(request, status, body));
      }
      return body;
    }
  }

  public static Reply call(String method, String url, @Nullable Object body) {
    String line = method + " " + url;
    try {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(url))
              .timeout(TIMEOUT)
              .header("Content-Type", "application/json")
              .method(
                  method,
                  body == null
                      ? BodyPublishers.noBody()
                      : BodyPublishers.ofString(JSON.writeValueAsString(body)))
              .build();
      HttpResponse<String> response = HTTP.send(request, BodyHandlers.ofString());
      return new Reply(line, response.statusCode(), JSON.readTree(response.body()));
    } catch (IOException e) {
      return new Reply(line, Reply.UNREACHABLE, JSON.getNodeFactory().textNode(e.toString()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SandboxException("Interrupted.", e);
    }
  }
}
