package dev.spanline.sandbox.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.registry.Subjects.Compatibility;
import dev.spanline.sandbox.registry.Subjects.Registered;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An Avro schema registry that enforces BACKWARD compatibility. One set of ids is served through
 * the routes that Apicurio's converter calls and through the main ones of Confluent's API.
 */
public final class RegistryStandIn implements AutoCloseable {
  public static final String APICURIO_PATH = "/apis/registry/v2";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Subjects subjects = new Subjects();
  private final int port;
  private volatile HttpServer server;
  private final List<Route> routes =
      List.of(
          new Route("POST " + APICURIO_PATH + "/groups/([^/]+)/artifacts", this::createArtifact),
          new Route(
              "GET " + APICURIO_PATH + "/ids/contentIds/(\\d{1,9})/?",
              request -> JSON.readTree(subjects.schema(request.id()))),
          new Route(
              "GET " + APICURIO_PATH + "/ids/contentIds/(\\d{1,9})/references",
              request -> List.of()),
          new Route("GET /(subjects)", request -> subjects.names()),
          new Route(
              "POST /subjects/([^/]+)/versions",
              request ->
                  Map.of("id", subjects.register(request.name(), request.field("schema")).id())),
          new Route(
              "GET /schemas/ids/(\\d{1,9})",
              request -> Map.of("schema", subjects.schema(request.id()))),
          new Route("POST /subjects/([^/]+)", this::lookUp),
          new Route("PUT /config/([^/]+)", this::configure));

  private interface Handler {
    Object answer(Request request) throws JsonProcessingException;
  }

  private record Route(Pattern line, Handler handler) {
    Route(String line, Handler handler) {
      this(Pattern.compile(line), handler);
    }
  }

  /** {@code name} is the variable part of the path. */
  private record Request(HttpExchange exchange, String name, String body) {
    int id() {
      return Integer.parseInt(name);
    }

    String field(String field) throws JsonProcessingException {
      return JSON.readTree(body).path(field).asText();
    }
  }

  public RegistryStandIn() {
    server = listen(0);
    port = server.getAddress().getPort();
  }

  /** Serves the same schemas at the same address again, after {@link #close}. */
  public void reopen() {
    server = listen(port);
  }

  public String url() {
    return "http://" + Loopback.address(port);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private HttpServer listen(int onPort) {
    try {
      HttpServer listening = HttpServer.create(Loopback.socketAddress(onPort), 0);
      listening.createContext("/", this::serve);
      listening.start();
      return listening;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      try {
        reply(exchange, 200, route(exchange));
      } catch (Refusal refusal) {
        reply(
            exchange,
            refusal.status,
            Map.of(
                "error_code", refusal.errorCode, "message", String.valueOf(refusal.getMessage())));
      } catch (JsonProcessingException e) {
        reply(exchange, 400, Map.of("error_code", 400, "message", "The body is not JSON"));
      }
    }
  }

  private Object route(HttpExchange exchange) throws IOException {
    String line = exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    for (Route route : routes) {
      Matcher match = route.line().matcher(line);
      if (match.matches()) {
        return route.handler().answer(new Request(exchange, match.group(1), body));
      }
    }
    throw new Refusal(404, 404, "The stand-in does not serve " + line);
  }

  private Object createArtifact(Request request) {
    String subject = request.exchange().getRequestHeaders().getFirst("X-Registry-ArtifactId");
    if (subject == null) {
      throw new Refusal(400, 400, "X-Registry-ArtifactId is missing");
    }
    Registered registered = subjects.register(subject, request.body());
    return Map.of(
        "id",
        subject,
        "version",
        Integer.toString(registered.version()),
        "globalId",
        registered.id(),
        "contentId",
        registered.id());
  }

  private Object lookUp(Request request) throws JsonProcessingException {
    Registered found = subjects.find(request.name(), request.field("schema"));
    return Map.of(
        "subject",
        request.name(),
        "id",
        found.id(),
        "version",
        found.version(),
        "schema",
        subjects.schema(found.id()));
  }

  private Object configure(Request request) throws JsonProcessingException {
    String level = request.field("compatibility");
    try {
      subjects.setCompatibility(request.name(), Compatibility.valueOf(level));
    } catch (IllegalArgumentException e) {
      throw new Refusal(422, 42203, "The stand-in knows the levels BACKWARD and NONE");
    }
    return Map.of("compatibility", level);
  }

  private static void reply(HttpExchange exchange, int status, Object answer) throws IOException {
    byte[] body = JSON.writeValueAsBytes(answer);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }
}
