package dev.spanline.sandbox.spanner;

import dev.spanline.sandbox.process.ChildProcess;
import dev.spanline.sandbox.process.Gcloud;
import dev.spanline.sandbox.process.Loopback;
import dev.spanline.sandbox.process.Resources;
import dev.spanline.sandbox.process.SandboxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Google's Spanner emulator: the one at {@code SPANNER_EMULATOR_HOST}, else gcloud's binary, else
 * its container image.
 */
public final class SpannerEmulator implements AutoCloseable {
  /** Short, so that even a brief test sees splits, merges and moves. */
  public static final Duration SHORT_PARTITION_LIFE = Duration.ofSeconds(2);

  private static @Nullable SpannerEmulator shared;

  private final Resources resources = new Resources();
  private final Addresses addresses;
  private final SpannerInstance instance;

  /** The host:port of each API; an emulator that runs elsewhere has no known REST address. */
  record Addresses(String grpc, Optional<String> rest) {}

  /**
   * Starts an emulator whose change stream partitions last between one and two times {@code
   * partitionLife}. One that is already running keeps its own setting.
   */
  public SpannerEmulator(Duration partitionLife) {
    if (Boolean.getBoolean("spanline.unit.tests")) {
      throw new SandboxException(
          "'mvn test' must run without the emulator. End this test's name in IT.");
    }
    try {
      addresses = start(resources, partitionLife);
      instance = resources.add(SpannerInstance.onEmulator(addresses.grpc()));
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  /** The instance of one emulator that all tests in this JVM share; it ends with the JVM. */
  public static synchronized SpannerInstance shared() {
    if (shared == null) {
      shared = new SpannerEmulator(SHORT_PARTITION_LIFE);
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared.instance();
  }

  public SpannerInstance instance() {
    return instance;
  }

  public String grpcAddress() {
    return addresses.grpc();
  }

  public Optional<String> restAddress() {
    return addresses.rest();
  }

  @Override
  public void close() {
    resources.close();
  }

  private static Addresses start(Resources resources, Duration partitionLife) {
    String running = System.getenv("SPANNER_EMULATOR_HOST");
    if (running != null && !running.isBlank()) {
      return new Addresses(running.replaceFirst("^http://", ""), Optional.empty());
    }
    String lifeFlag =
        "-override_change_stream_partition_token_alive_seconds=" + partitionLife.toSeconds();
    return Gcloud.program("bin/cloud_spanner_emulator/gateway_main")
        .map(gateway -> startBinary(resources, gateway, lifeFlag))
        .orElseGet(() -> EmulatorContainer.start(resources, lifeFlag));
  }

  private static Addresses startBinary(Resources resources, Path gateway, String lifeFlag) {
    int grpc = Loopback.freePort();
    int rest = Loopback.freePort();
    List<String> command =
        List.of(
            gateway.toString(),
            "-grpc_binary=" + gateway.resolveSibling("emulator_main"),
            "-hostname=" + Loopback.HOST,
            "-grpc_port=" + grpc,
            "-http_port=" + rest,
            lifeFlag);
    Path log = resources.temporaryFolder().resolve("emulator.log");
    resources
        .add(new ChildProcess("Spanner emulator", log, command))
        .awaitReady(() -> Loopback.isListening(grpc) && Loopback.isListening(rest));
    return new Addresses(Loopback.address(grpc), Optional.of(Loopback.address(rest)));
  }
}
