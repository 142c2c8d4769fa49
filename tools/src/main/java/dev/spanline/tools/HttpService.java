package dev.spanline.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Preconditions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A server that the user named. A password in its URL is sent as basic auth, and never shown. */
public final class HttpService {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);

  /** Connect's validation may take 20 seconds for each service. */
  private static final Duration ANSWER_LIMIT = Duration.ofSeconds(50);

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(CONNECT_LIMIT)
          .build();
  private final String base;
  private final String login;

  /** Throws IllegalArgumentException for what is no URL. Without a scheme it is HTTP. */
  public HttpService(String url, String otherLogin) {
    Matcher parts =
        Pattern.compile("(?i)(https?://)?(?:([^/]*)@)?([\\w.:\\[\\]-]+(?:/[\\w./~%-]*)?)")
            .matcher(url.strip().replaceFirst("/+$", ""));
    Preconditions.checkArgument(parts.matches(), "Give a URL such as http://localhost:8083.");
    base = Ascii.toLowerCase(Objects.toString(parts.group(1), "http://")) + parts.group(3);
    Preconditions.checkArgument(URI.create(base).getHost() != null, "That is no host's name.");
    login =
        parts.group(2) == null
            ? otherLogin
            : URLDecoder.decode(parts.group(2).replace("+", "%2B"), UTF_8);
  }

  public boolean hasPath() {
    return !URI.create(base).getPath().isEmpty();
  }

  /** {@code json} is the request's body, if it has one. */
  public HttpResponse<String> call(String method, String path, @Nullable String json)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .timeout(ANSWER_LIMIT)
            .header("Content-Type", "application/json")
            .method(method, json == null ? BodyPublishers.noBody() : BodyPublishers.ofString(json));
    if (!login.isEmpty()) {
      request.header(
          "Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    }
    try {
      return client.send(request.build(), BodyHandlers.ofString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  @Override
  public String toString() {
    return base;
  }

  /** For options. Picocli's own message would quote the password. */
  public static final class Converter implements ITypeConverter<HttpService> {
    @Override
    public HttpService convert(String url) {
      try {
        return new HttpService(url, "");
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(
            "Give a URL such as http://localhost:8083, with no _ in its host.");
      }
    }
  }
}
