package dev.spanline.tools;

import dev.spanline.common.Version;
import dev.spanline.tools.check.CheckCommand;
import dev.spanline.tools.load.LoadCommand;
import dev.spanline.tools.replay.ReplayCommand;
import dev.spanline.tools.status.StatusCommand;
import dev.spanline.tools.verify.VerifyCommand;
import java.util.Map;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of every command that works on a real deployment. */
@Command(
    name = "spanline",
    description = "Tools for Spanline's connectors.",
    subcommands = {
      CheckCommand.class,
      LoadCommand.class,
      ReplayCommand.class,
      StatusCommand.class,
      VerifyCommand.class
    })
public final class Main {
  private static final String LOG = "org.slf4j.simpleLogger.";

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] args) {
    // The commands report failures themselves; the clients would repeat each one many times.
    Map.of(
            "defaultLogLevel",
            "off",
            "log.dev.spanline",
            "warn",
            "showThreadName",
            "false",
            "showLogName",
            "false")
        .forEach((key, value) -> System.getProperties().putIfAbsent(LOG + key, value));
    if (System.getProperty("java.util.logging.config.file") == null) {
      LogManager.getLogManager().reset();
    }
    // gRPC's native TLS library can crash a JVM on Alpine. The connectors' zips leave it out.
    System.getProperties()
        .putIfAbsent("io.grpc.netty.shaded.io.netty.handler.ssl.noOpenSsl", "true");
    System.exit(run(args));
  }

  /** Runs a command in this JVM and returns its exit code. */
  public static int run(String... args) {
    return commandLine().execute(args);
  }

  /** For callers that redirect the output. */
  public static CommandLine commandLine() {
    CommandLine line = new CommandLine(new Main());
    line.getCommandSpec().version("Spanline " + Version.CURRENT);
    return line.setExpandAtFiles(false).setParameterExceptionHandler(Main::explain);
  }

  private static int explain(ParameterException mistake, String[] args) {
    CommandLine command = mistake.getCommandLine();
    command.getErr().println(mistake.getMessage());
    UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
    command.getErr().println("See " + command.getCommandSpec().qualifiedName() + " --help.");
    command.getErr().flush();
    return CommandLine.ExitCode.USAGE;
  }
}
