package dev.spanline.sandbox.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Lists, describes and downloads objects as Cloud Storage's JSON API does. Each folder of its root
 * is a bucket without versioning. It refuses every request and parameter that it does not
 * implement.
 */
public final class StorageStandIn implements AutoCloseable {
  private static final Pattern ROUTE =
      Pattern.compile("(?:/download)?/storage/v1/b/([^/]+)/o(?:/([^/]+))?");
  private static final Pattern ITEM_FIELDS = Pattern.compile("items\\(([^)]*)\\)|items/(\\w+)");
  private static final Set<String> OF_LIST =
      Set.of("prefix", "pageToken", "maxResults", "fields", "projection", "prettyPrint");
  private static final Set<String> OF_GET =
      Set.of("generation", "alt", "fields", "projection", "prettyPrint");
  private static final int LARGEST_PAGE = 1_000;

  private final Path root;
  private final Folders folders;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final Queue<Long> cuts = new ConcurrentLinkedQueue<>();
  private volatile Function<String, Optional<Integer>> faults = request -> Optional.empty();
  private volatile int pageSize = LARGEST_PAGE;

  /** Port 0 is any free one. The clock dates new objects. */
  public StorageStandIn(int port, Path root, InstantSource clock) {
    this.root = root;
    folders = new Folders(root, clock);
    // Otherwise each answer waits 40 ms for the acknowledgement of its headers.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(Loopback.socketAddress(port), 0);
    } catch (IOException e) {
      throw new SandboxException(
          "The stand-in cannot listen on port " + port + ". Choose another.", e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  public String address() {
    return Loopback.address(server.getAddress().getPort());
  }

  /** The bucket's folder, which is made if need be. */
  public Path bucket(String name) {
    try {
      return Files.createDirectories(root.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Creates or replaces an object in one step. */
  public StoredObject put(String bucket, String name, byte[] content) {
    try {
      Path file = bucket(bucket).resolve(name);
      Path upload = Files.write(Files.createTempFile(root, "upload", ""), content);
      Files.createDirectories(file.getParent());
      Files.move(upload, file, StandardCopyOption.ATOMIC_MOVE);
      return folders.get(bucket, name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** From each request's path and query to the HTTP status that it fails with, if it does. */
  public void failWith(Function<String, Optional<Integer>> plan) {
    faults = plan;
  }

  /** Breaks the connection of one more download, after so many bytes. */
  public void cutNextDownload(long bytes) {
    cuts.add(bytes);
  }

  /** The service may give fewer objects than were asked for. */
  public void limitPages(int objects) {
    pageSize = objects;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  /** An exception closes the connection, which closing the exchange would not. */
  private void serve(HttpExchange exchange) throws IOException {
    try {
      Optional<Integer> fault = faults.apply(exchange.getRequestURI().toString());
      if (fault.isPresent()) {
        throw new StorageError(
            fault.get(),
            fault.get() == 403 ? "forbidden" : "backendError",
            "The stand-in fails as planned.");
      }
      route(exchange);
    } catch (StorageError e) {
      send(exchange, e.status, e.body());
    }
    exchange.close();
  }

  private void route(HttpExchange exchange) throws IOException {
    URI uri = exchange.getRequestURI();
    Matcher route = ROUTE.matcher(uri.getRawPath());
    if (!exchange.getRequestMethod().equals("GET") || !route.matches()) {
      throw StorageError.unsupported(exchange.getRequestMethod() + " " + uri.getRawPath());
    }
    if (route.group(2) == null) {
      send(exchange, 200, list(route.group(1), query(uri, OF_LIST)));
      return;
    }
    Map<String, String> query = query(uri, OF_GET);
    StoredObject object =
        folders.get(route.group(1), URLDecoder.decode(route.group(2).replace("+", "%2B"), UTF_8));
    String generation = Long.toString(object.generation());
    if (!query.getOrDefault("generation", generation).equals(generation)) {
      throw StorageError.noObject(object.bucket(), object.name());
    }
    if ("media".equals(query.get("alt"))) {
      Download.send(exchange, object, Objects.requireNonNullElse(cuts.poll(), Long.MAX_VALUE));
    } else {
      send(exchange, 200, only(object.resource(), query.getOrDefault("fields", "")));
    }
  }

  private ObjectNode list(String bucket, Map<String, String> query) throws IOException {
    int most =
        Math.min(pageSize, Integer.parseInt(query.getOrDefault("maxResults", "" + LARGEST_PAGE)));
    String after =
        new String(Base64.getUrlDecoder().decode(query.getOrDefault("pageToken", "")), UTF_8);
    List<StoredObject> found =
        folders.list(bucket, query.getOrDefault("prefix", ""), after, most + 1);
    String fields = query.getOrDefault("fields", "");
    String itemFields =
        ITEM_FIELDS
            .matcher(fields)
            .results()
            .map(match -> Objects.requireNonNullElse(match.group(1), match.group(2)))
            .collect(Collectors.joining(","));
    ObjectNode page = JsonNodeFactory.instance.objectNode().put("kind", "storage#objects");
    if (found.size() > most) {
      page.put(
          "nextPageToken",
          Base64.getUrlEncoder().encodeToString(found.get(most - 1).name().getBytes(UTF_8)));
    }
    // An empty page has no items at all.
    found.stream()
        .limit(most)
        .forEach(
            object -> page.withArrayProperty("items").add(only(object.resource(), itemFields)));
    return only(page, ITEM_FIELDS.matcher(fields).replaceAll("items"));
  }

  /** A partial response has just the fields that were named. */
  private static ObjectNode only(ObjectNode resource, String fields) {
    return fields.isEmpty() ? resource : resource.retain(fields.split(",", -1));
  }

  private static Map<String, String> query(URI uri, Set<String> known) {
    Map<String, String> query = new HashMap<>();
    for (String pair :
        Splitter.on('&').omitEmptyStrings().split(Objects.toString(uri.getRawQuery(), ""))) {
      String[] parts = pair.split("=", 2);
      if (!known.contains(parts[0])) {
        throw StorageError.unsupported("the parameter " + parts[0]);
      }
      query.put(parts[0], parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8));
    }
    return query;
  }

  private static void send(HttpExchange exchange, int status, JsonNode body) throws IOException {
    byte[] bytes = body.toString().getBytes(UTF_8);
    exchange.getResponseHeaders().remove("Content-Encoding");
    exchange.getResponseHeaders().set("Content-Type", "application/json; charset=UTF-8");
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
  }
}
