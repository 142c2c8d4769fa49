package dev.spanline.tools;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.UrlEscapers;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Connect's REST API. */
public record ConnectApi(HttpService service) {
  /** Says what could not be asked, and why. */
  public static final class Failure extends RuntimeException {
    Failure(String message) {
      super(message);
    }
  }

  /** By name, each with its {@code status} and its {@code info}. */
  public JsonNode connectors() {
    return call("GET", "/connectors?expand=status&expand=info", null);
  }

  public JsonNode config(String connector) {
    return call("GET", "/connectors/" + escaped(connector) + "/config", null);
  }

  public JsonNode offsets(String connector) {
    return call("GET", "/connectors/" + escaped(connector) + "/offsets", null).path("offsets");
  }

  /** What a worker finds wrong with these settings now, from where it runs. */
  public List<String> validate(JsonNode config) {
    String path =
        "/connector-plugins/"
            + escaped(config.path("connector.class").asText())
            + "/config/validate";
    return call("PUT", path, config.toString()).findValues("errors").stream()
        .flatMap(JsonNode::valueStream)
        .map(JsonNode::asText)
        .toList();
  }

  /** A command that the user can paste. */
  public String curl(String method, String connector, String path) {
    return "curl -X %s '%s/connectors/%s%s'"
        .formatted(method, service, escaped(connector).replace("'", "%27"), path);
  }

  private JsonNode call(String method, String path, @Nullable String json) {
    try {
      HttpResponse<String> answer = service.call(method, path, json);
      if (answer.statusCode() == 401 || answer.statusCode() == 403) {
        throw new Failure(
            "Connect at "
                + service
                + " refuses the request. Put a user into --connect, as http://user:password@host:port.");
      }
      JsonNode body = new ObjectMapper().readTree(answer.body());
      if (answer.statusCode() != 200) {
        throw new Failure(
            "Connect at %s answers with HTTP %d: %s"
                .formatted(service, answer.statusCode(), body.path("message").asText()));
      }
      return body;
    } catch (JsonProcessingException e) {
      throw new Failure(service + " is not Connect's REST API. Check --connect.");
    } catch (IOException | IllegalArgumentException e) {
      throw new Failure(
          "Connect at %s does not answer (%s). Check --connect, and that a worker runs."
              .formatted(service, e.getClass().getSimpleName()));
    }
  }

  private static String escaped(String name) {
    return UrlEscapers.urlPathSegmentEscaper().escape(name);
  }
}
