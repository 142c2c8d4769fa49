package dev.spanline.sandbox.bench.rig;

import dev.spanline.sandbox.process.ChildProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The JDK's command for a running JVM. */
final class Jcmd {
  private Jcmd() {}

  /** Gives what it printed, after what earlier commands with this folder did. */
  static String run(ProcessHandle jvm, Path folder, List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(jvm.pid())));
    command.addAll(arguments);
    ChildProcess jcmd = new ChildProcess("jcmd", folder.resolve("jcmd.log"), command);
    jcmd.awaitSuccess();
    return jcmd.log();
  }
}
