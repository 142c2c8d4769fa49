package dev.spanline.sandbox.storage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.spanline.sandbox.process.ChildProcess;
import dev.spanline.sandbox.process.Gcloud;
import dev.spanline.sandbox.process.JsonHttp;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.process.SandboxException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Google's Pub/Sub emulator, and the notifications that Cloud Storage would publish to it. */
public final class PubSubEmulator implements AutoCloseable {
  public static final String PROJECT = "my-project";
  private static final String PROGRAM = "platform/pubsub-emulator/bin/cloud-pubsub-emulator";

  private final Resources resources = new Resources();

  private final int port = Loopback.freePort();

  public PubSubEmulator() {
    Path program =
        Gcloud.program(PROGRAM)
            .orElseThrow(
                () ->
                    new SandboxException("Run 'gcloud components install pubsub-emulator' first."));
    List<String> command =
        List.of(
            "env",
            "JAVA_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            program.toString(),
            "--host=" + Loopback.HOST,
            "--port=" + port);
    try {
      resources
          .add(
              new ChildProcess(
                  "Pub/Sub emulator", resources.temporaryFolder().resolve("pubsub.log"), command))
          .awaitReady(() -> Loopback.isListening(port));
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  public static boolean isInstalled() {
    return Gcloud.program(PROGRAM).isPresent();
  }

  public String address() {
    return Loopback.address(port);
  }

  /** Creates a topic, and a subscription to it of the same name. */
  public void subscribe(String name) {
    call("PUT", "topics/" + name, Map.of());
    call(
        "PUT", "subscriptions/" + name, Map.of("topic", "projects/" + PROJECT + "/topics/" + name));
  }

  /** With the attributes alone, as under the payload format NONE. */
  public void announce(String topic, String eventType, StoredObject object) {
    announce(topic, eventType, object, object.created());
  }

  public void announce(String topic, String eventType, StoredObject object, Instant time) {
    Map<String, String> attributes =
        Map.of(
            "notificationConfig",
                "projects/_/buckets/" + object.bucket() + "/notificationConfigs/1",
            "eventType", eventType,
            "payloadFormat", "NONE",
            "bucketId", object.bucket(),
            "objectId", object.name(),
            "objectGeneration", Long.toString(object.generation()),
            "eventTime", time.toString());
    call(
        "POST",
        "topics/" + topic + ":publish",
        Map.of("messages", List.of(Map.of("attributes", attributes))));
  }

  /** Takes the messages that no one holds or has acknowledged, and gives their objects' names. */
  public List<String> pull(String subscription) {
    return call(
            "POST",
            "subscriptions/" + subscription + ":pull",
            Map.of("maxMessages", 1_000, "returnImmediately", true))
        .findValuesAsText("objectId");
  }

  @Override
  public void close() {
    resources.close();
  }

  private JsonNode call(String method, String path, Object body) {
    return JsonHttp.call(
            method, "http://" + address() + "/v1/projects/" + PROJECT + "/" + path, body)
        .bodyOrThrow();
  }
}
