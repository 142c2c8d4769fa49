package dev.spanline.common.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Type.PASSWORD;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ImpersonatedCredentials;
import dev.spanline.common.config.CredentialsJson.UnusableException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.errors.ConnectException;

/** The {@code gcp.*} keys: the project, and who the connector acts as. */
public record GcpSettings(AbstractConfig config) {
  public static final Keys KEYS = new Keys();

  public static final String PROJECT_ID =
      KEYS.add("gcp.project.id", STRING, NO_DEFAULT_VALUE, TextRules.REQUIRED, HIGH)
          .doc("The Google Cloud project.");
  public static final String CREDENTIALS_FILE =
      KEYS.add("gcp.credentials.file", STRING, "", MEDIUM)
          .doc(
              "The path, on every worker, of a service account's or user's JSON key. With no key given, Application Default Credentials are used.");
  public static final String CREDENTIALS_JSON =
      KEYS.add("gcp.credentials.json", PASSWORD, "", MEDIUM)
          .doc("A service account's or user's JSON key, inline.");
  public static final String IMPERSONATE =
      KEYS.add("gcp.impersonate.service.account", STRING, "", LOW)
          .doc("The email address of a service account to act as.");

  private static final List<String> SCOPES =
      List.of("https://www.googleapis.com/auth/cloud-platform");
  private static final int MAX_KEY_FILE_BYTES = 64 * 1024;

  /** {@code config} must have been parsed with a definition that includes {@link #KEYS}. */
  /** Checks the credentials that were given, without contacting anything. */
  public static void validate(Validation validation) {
    boolean fromFile = validation.isGiven(CREDENTIALS_FILE);
    boolean inline = validation.isGiven(CREDENTIALS_JSON);
    if (fromFile && inline) {
      validation.reject(CREDENTIALS_JSON, "Set this or " + CREDENTIALS_FILE + ", not both.");
    } else if (fromFile || inline) {
      try {
        CredentialsJson.parse(
            inline ? validation.given(CREDENTIALS_JSON) : read(validation.given(CREDENTIALS_FILE)));
      } catch (UnusableException e) {
        validation.reject(inline ? CREDENTIALS_JSON : CREDENTIALS_FILE, "" + e.getMessage());
      }
    }
  }

  public String projectId() {
    return config.getString(PROJECT_ID);
  }

  /** Not to be called for an emulator: the default credentials may come from a metadata server. */
  public GoogleCredentials credentials() {
    GoogleCredentials own = ownCredentials().createScoped(SCOPES);
    String target = TextRules.optional(config, IMPERSONATE);
    if (target.isEmpty()) {
      return own;
    }
    return ImpersonatedCredentials.newBuilder()
        .setSourceCredentials(own)
        .setTargetPrincipal(target)
        .setScopes(SCOPES)
        .build();
  }

  private GoogleCredentials ownCredentials() {
    String inline = TextRules.optional(config, CREDENTIALS_JSON);
    String file = TextRules.optional(config, CREDENTIALS_FILE);
    if (!inline.isEmpty() || !file.isEmpty()) {
      return CredentialsJson.parse(inline.isEmpty() ? read(file) : inline);
    }
    try {
      return GoogleCredentials.getApplicationDefault();
    } catch (IOException e) {
      throw new ConnectException(
          "The worker has no Application Default Credentials. Give it some, or set %s or %s."
              .formatted(CREDENTIALS_FILE, CREDENTIALS_JSON),
          e);
    }
  }

  private static String read(String file) {
    try {
      Path path = Path.of(file);
      if (!Files.isRegularFile(path)) {
        throw new UnusableException("There is no such file. Put the key on every worker.");
      }
      try (InputStream in = Files.newInputStream(path)) {
        return new String(in.readNBytes(MAX_KEY_FILE_BYTES), UTF_8);
      }
    } catch (IOException | InvalidPathException e) {
      throw new UnusableException("The file cannot be read. Check its path and permissions.");
    }
  }
}
