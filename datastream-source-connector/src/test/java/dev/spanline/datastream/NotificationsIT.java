package dev.spanline.datastream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Waiting;
import dev.spanline.sandbox.storage.PubSubEmulator;
import dev.spanline.sandbox.storage.StoredObject;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NotificationsIT extends OnStandIn {
  private static final String FINALIZE = "OBJECT_FINALIZE";
  private static PubSubEmulator pubSub;
  private String subscription;

  @BeforeAll
  static void startEmulator() {
    assumeTrue(PubSubEmulator.isInstalled(), "gcloud's Pub/Sub emulator is not installed");
    pubSub = new PubSubEmulator();
  }

  @AfterAll
  static void stopEmulator() {
    if (pubSub != null) {
      pubSub.close();
    }
  }

  @BeforeEach
  void subscribe() {
    subscription = settings.get("name");
    pubSub.subscribe(subscription);
    settings.put("datastream.subscription", subscription);
    settings.put("pubsub.emulator.host", pubSub.address());
    settings.put("datastream.list.interval.ms", "3600000");
  }

  @Test
  void eachFileIsReadOnceByItsOwnTaskHoweverOftenItIsAnnounced() {
    pubSub.announce(subscription, FINALIZE, put("before.jsonl", 0));
    start(3);
    pollUntil(() -> metric("listed-ms").allMatch(listed -> listed > 0));
    List<StoredObject> files =
        IntStream.range(1, 30).mapToObj(id -> put(id + ".jsonl", id)).toList();
    pubSub.announce(subscription, "OBJECT_METADATA_UPDATE", put("silent.jsonl", 30));
    pubSub.announce(subscription, FINALIZE, put("a.schema", 98));
    pubSub.announce(
        subscription, FINALIZE, storage.put(BUCKET, "other/a.jsonl", lines(events(99, 100))));
    Stream.concat(files.stream(), Lists.reverse(files).stream())
        .forEach(file -> pubSub.announce(subscription, FINALIZE, file));
    pollUntil(() -> published.size() >= 30);
    assertThat(values()).containsExactlyInAnyOrderElementsOf(events(0, 30));

    // The listing at the start finds the file whose notification never came.
    start(2);
    pollUntil(() -> values().contains(event(30)));
  }

  @Test
  void aNotificationIsAcknowledgedOnlyOnceKafkaHasTheLastEvent() {
    start(1);
    pollUntil(() -> metric("listed-ms").sum() > 0);
    kafkaAnswers = false;
    pubSub.announce(subscription, FINALIZE, put("whole.jsonl", lines(events(0, 2))));
    pollUntil(() -> published.size() == 2);
    pubSub.announce(subscription, FINALIZE, put("part.jsonl", lines(events(2, 4))));
    pollUntil(() -> published.size() == 4);
    unacknowledged.get(0).run();
    unacknowledged.get(1).run();
    unacknowledged.get(3).run();
    stop();

    List<String> left =
        Waiting.lastOf(Waiting.LIMIT, () -> pubSub.pull(subscription), names -> !names.isEmpty());
    assertThat(left).containsExactly("bank/part.jsonl");
  }

  @Test
  void anAnnouncedFileThatIsGoneStopsTheTaskUntilItIsRestored() throws IOException {
    StoredObject file = put("a.jsonl", 0);
    Files.delete(file.file());
    pubSub.announce(subscription, FINALIZE, file);
    start(1);
    assertThatThrownBy(() -> pollUntil(() -> false))
        .hasMessageContaining("gs://events/bank/a.jsonl: The file is gone");

    stop();
    put("a.jsonl", 0);
    start(1);
    pollUntil(() -> !published.isEmpty());
    assertThat(values()).containsExactly(event(0));
  }

  @Test
  void aFileThatShowsLongAfterItsCreationTimeIsReadOnItsNotification() {
    settings.put("datastream.settle.ms", "0");
    put("new.jsonl", 0);
    start(1);
    pollUntil(() -> published.size() == 1);
    clockBehind = Duration.ofHours(1);
    StoredObject slow = put("slow-upload.jsonl", 1);
    pubSub.announce(subscription, FINALIZE, slow, Instant.now());

    pollUntil(() -> published.size() == 2);
    assertThat(values()).isEqualTo(events(0, 2));
  }

  @Test
  void anOutageOfPubSubIsRetriedWhileListingsGoOn() {
    settings.put("pubsub.emulator.host", Loopback.address(Loopback.freePort()));
    put("a.jsonl", 0);
    start(1);

    pollUntil(() -> metric("retries-total").sum() > 1 && !published.isEmpty());
    assertThat(values()).containsExactly(event(0));
  }

  @Test
  void aMissingSubscriptionFailsValidationAndTheTask() {
    assertThat(problems()).isEmpty();
    settings.put("datastream.subscription", "missing");

    assertThat(problems().get("datastream.subscription"))
        .contains("There is no subscription projects/my-project/subscriptions/missing");
    start(1);
    assertThatThrownBy(() -> pollUntil(() -> false))
        .hasMessageContainingAll("subscriptions/missing", "roles/pubsub.subscriber");
  }
}
