package dev.spanline.bigquery.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.api.client.http.HttpHeaders;
import com.google.api.client.http.HttpResponseException;
import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.OAuth2Credentials;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestApiTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "200 OK | {\"datasets\": [{\"datasetReference\": {\"datasetId\": \"d\"}}]}",
        "403 Forbidden | {\"error\": {\"errors\": [{\"reason\": \"rateLimitExceeded\"}]}}"
      })
  void anAnswerThatIsCutAnywhereIsTriedAgain(String status, String body) throws IOException {
    String answer =
        "HTTP/1.1 %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
            .formatted(status, body.length(), body);
    for (int length = 1; length < answer.length(); length++) {
      String sent = answer.substring(0, length);
      try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
        new Thread(() -> serve(server, sent)).start();
        RestApi api =
            new RestApi("http://127.0.0.1:" + server.getLocalPort(), null, Duration.ofMinutes(1));

        assertThatExceptionOfType(ApiFailure.class)
            .as(sent)
            .isThrownBy(() -> api.datasets("p"))
            .satisfies(failure -> assertThat(failure.kind()).as(sent).isEqualTo(Kind.TRANSIENT));
      }
    }
  }

  private static void serve(ServerSocket server, String answer) {
    while (!server.isClosed()) {
      try (Socket socket = server.accept()) {
        BufferedReader request =
            new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        request.lines().filter(String::isEmpty).findFirst();
        socket.getOutputStream().write(answer.getBytes(UTF_8));
      } catch (IOException closed) {
        return;
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"403, REFUSED", "503, TRANSIENT"})
  void aFailedTokenIsSortedByTheAnswerBehindIt(int status, Kind kind) throws IOException {
    OAuth2Credentials impersonated =
        new OAuth2Credentials() {
          @Override
          public AccessToken refreshAccessToken() throws IOException {
            throw new IOException(
                "Error requesting access token",
                new HttpResponseException.Builder(status, "", new HttpHeaders())
                    .setMessage("HTTP " + status)
                    .build());
          }
        };
    try (CannedRest server = new CannedRest(200, "{}")) {
      RestApi api = new RestApi("http://" + server.address(), impersonated, Duration.ofMinutes(1));

      assertThatExceptionOfType(ApiFailure.class)
          .isThrownBy(() -> api.datasets("p"))
          .satisfies(
              failure -> {
                assertThat(failure.kind()).isEqualTo(kind);
                assertThat(failure.reason()).contains("access token", "HTTP " + status);
              });
    }
  }
}
