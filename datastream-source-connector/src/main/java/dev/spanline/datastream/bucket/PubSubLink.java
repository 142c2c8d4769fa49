package dev.spanline.datastream.bucket;

import com.google.api.gax.core.CredentialsProvider;
import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.api.gax.rpc.NotFoundException;
import com.google.api.gax.rpc.PermissionDeniedException;
import com.google.api.gax.rpc.TransportChannelProvider;
import com.google.cloud.pubsub.v1.SubscriptionAdminClient;
import com.google.cloud.pubsub.v1.SubscriptionAdminSettings;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import com.google.iam.v1.TestIamPermissionsRequest;
import dev.spanline.datastream.config.FilesConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;

/** How Pub/Sub's clients reach the service, or an emulator. */
public record PubSubLink(FilesConfig config) {
  private static final String CONSUME = "pubsub.subscriptions.consume";

  public String address() {
    return isEmulator()
        ? config.text(FilesConfig.PUBSUB_EMULATOR)
        : SubscriberStubSettings.getDefaultEndpoint();
  }

  /** What is wrong with the subscription, as far as the connector's account may find out. */
  public Optional<String> check(String name) {
    try (SubscriptionAdminClient admin = open()) {
      if (!isEmulator()
          && admin
              .testIamPermissions(
                  TestIamPermissionsRequest.newBuilder()
                      .setResource(name)
                      .addPermissions(CONSUME)
                      .build())
              .getPermissionsList()
              .isEmpty()) {
        return Optional.of(
            "The connector's account may not read "
                + name
                + ". Check the name, and grant roles/pubsub.subscriber on it.");
      }
      return admin.getSubscription(name).getPushConfig().getPushEndpoint().isEmpty()
          ? Optional.empty()
          : Optional.of(name + " is a push subscription. Create a pull subscription.");
    } catch (NotFoundException e) {
      return Optional.of("There is no subscription " + name + ". Check the name, or create it.");
    } catch (PermissionDeniedException e) {
      // A subscriber need not be allowed to see the definition; a task reports what it is denied.
      return Optional.empty();
    }
  }

  SubscriptionAdminClient open() {
    SubscriptionAdminSettings.Builder settings =
        SubscriptionAdminSettings.newBuilder()
            .setTransportChannelProvider(channels())
            .setCredentialsProvider(credentials());
    // A pull waits for a message, for up to about 90 seconds.
    settings.pullSettings().setSimpleTimeoutNoRetriesDuration(Duration.ofMinutes(2));
    settings.acknowledgeSettings().setSimpleTimeoutNoRetriesDuration(Duration.ofSeconds(5));
    settings.modifyAckDeadlineSettings().setSimpleTimeoutNoRetriesDuration(Duration.ofSeconds(5));
    try {
      return SubscriptionAdminClient.create(settings.build());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private TransportChannelProvider channels() {
    return InstantiatingGrpcChannelProvider.newBuilder()
        .setEndpoint(address())
        // So that a connection that has died in silence is replaced.
        .setKeepAliveTimeDuration(Duration.ofMinutes(5))
        .setChannelConfigurator(channel -> isEmulator() ? channel.usePlaintext() : channel)
        .build();
  }

  private CredentialsProvider credentials() {
    return isEmulator()
        ? NoCredentialsProvider.create()
        : FixedCredentialsProvider.create(config.gcp().credentials());
  }

  private boolean isEmulator() {
    return !config.text(FilesConfig.PUBSUB_EMULATOR).isEmpty();
  }
}
