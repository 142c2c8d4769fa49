package dev.spanline.common.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.auth.oauth2.ImpersonatedCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys are only parsed here; nothing asks for a token. */
class GcpSettingsTest {
  private static final ConfigDef DEFINITION = GcpSettings.KEYS.definition();
  private static final String ACCOUNT = "reader@p.iam.gserviceaccount.com";

  @TempDir Path folder;

  @Test
  void readsAServiceAccountKeyFromAFile() throws Exception {
    Map<String, String> settings =
        Map.of(
            GcpSettings.CREDENTIALS_FILE,
            Files.writeString(folder.resolve("key.json"), key(Map.of())).toString());

    assertThat(problems(settings)).isEmpty();
    assertThat(((ServiceAccountCredentials) parsed(settings).credentials()).getClientEmail())
        .isEqualTo(ACCOUNT);
  }

  @Test
  void actsAsAnotherAccount() throws Exception {
    GcpSettings gcp =
        parsed(
            Map.of(
                GcpSettings.CREDENTIALS_JSON,
                key(Map.of()),
                GcpSettings.IMPERSONATE,
                "writer@p.iam.gserviceaccount.com"));

    assertThat(((ImpersonatedCredentials) gcp.credentials()).getAccount())
        .isEqualTo("writer@p.iam.gserviceaccount.com");
  }

  @ParameterizedTest
  @CsvSource({
    "type, external_account, must be service_account or authorized_user",
    "type, impersonated_service_account, must be service_account or authorized_user",
    "token_uri, http://127.0.0.1:1/token, token_uri is not Google's",
    "universe_domain, localhost, universe_domain is not Google's",
    "private_key, hunter2, not a whole JSON key"
  })
  void refusesWhatIsNotAPlainKey(String field, String value, String reason) throws Exception {
    Map<String, String> problems =
        problems(Map.of(GcpSettings.CREDENTIALS_JSON, key(Map.of(field, value))));

    assertThat(problems.get(GcpSettings.CREDENTIALS_JSON)).contains(reason).doesNotContain(value);
  }

  @ParameterizedTest
  @CsvSource({"hunter2", "'{\"hunter2'", "'[\"hunter2\"]'", "null", "''"})
  void neverQuotesAFileThatIsNoKey(String content) throws Exception {
    Path file = Files.writeString(folder.resolve("notes.txt"), content);

    assertThat(
            problems(Map.of(GcpSettings.CREDENTIALS_FILE, file.toString()))
                .get(GcpSettings.CREDENTIALS_FILE))
        .contains("cannot be used")
        .doesNotContain("hunter2");
  }

  @Test
  void reportsAMissingFileAndTwoSourcesOnTheirKeys() {
    assertThat(
            problems(Map.of(GcpSettings.CREDENTIALS_FILE, folder.resolve("none").toString()))
                .get(GcpSettings.CREDENTIALS_FILE))
        .contains("no such file");
    assertThat(
            problems(Map.of(GcpSettings.CREDENTIALS_FILE, "a", GcpSettings.CREDENTIALS_JSON, "b"))
                .get(GcpSettings.CREDENTIALS_JSON))
        .contains("not both");
  }

  private static String key(Map<String, String> overrides) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(1024);
    String secret =
        Base64.getMimeEncoder()
            .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
    Map<String, String> key =
        new HashMap<>(
            Map.of(
                "type",
                "service_account",
                "client_id",
                "1",
                "client_email",
                ACCOUNT,
                "private_key_id",
                "1",
                "private_key",
                "-----BEGIN PRIVATE KEY-----\n" + secret + "\n-----END PRIVATE KEY-----\n"));
    key.putAll(overrides);
    return new ObjectMapper().writeValueAsString(key);
  }

  private static GcpSettings parsed(Map<String, String> settings) {
    return new GcpSettings(new AbstractConfig(DEFINITION, withProject(settings)));
  }

  private static Map<String, String> problems(Map<String, String> settings) {
    Validation validation = new Validation(DEFINITION, withProject(settings));
    GcpSettings.validate(validation);
    return validation.result().configValues().stream()
        .filter(value -> !value.errorMessages().isEmpty())
        .collect(
            Collectors.toMap(ConfigValue::name, value -> String.join(" ", value.errorMessages())));
  }

  private static Map<String, String> withProject(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put(GcpSettings.PROJECT_ID, "p");
    return all;
  }
}
