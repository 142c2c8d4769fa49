package dev.spanline.sandbox.cli;

import dev.spanline.sandbox.process.SandboxException;
import dev.spanline.sandbox.storage.StorageStandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "storage", description = "Run the Cloud Storage stand-in alone, until Ctrl-C.")
final class StorageCommand implements Callable<Integer> {
  @Option(names = "--port", paramLabel = "N", description = "Default: a free port.")
  int port;

  @Option(
      names = "--root",
      paramLabel = "DIR",
      required = true,
      description = "Each folder in it is a bucket, and a file moved into one is a new object.")
  Path root = Path.of("");

  @Override
  public Integer call() throws InterruptedException {
    if (!Files.isDirectory(root)) {
      throw new SandboxException(root + " is not a folder.");
    }
    try (StorageStandIn standIn = new StorageStandIn(port, root, InstantSource.system())) {
      System.out.printf(
          "The Cloud Storage stand-in is ready. Ctrl-C stops it.%nstorage.emulator.host  %s%n",
          standIn.address());
      Thread.currentThread().join();
    }
    return 0;
  }
}
