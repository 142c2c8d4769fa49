package dev.spanline.it.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.spanline.sandbox.stack.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
  private static final Path README = Checkout.root().resolve("README.md");
  private static final Path DOCS = Checkout.root().resolve("docs");

  @Test
  void everyLinkLeadsSomewhere() throws IOException {
    for (Path page : pages()) {
      for (String link : found("\\]\\((?!https?:)([^)]+)", page)) {
        String[] parts = link.split("#");
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        assertThat(target).as("A link in " + page).exists();
        if (parts.length > 1) {
          assertThat(found("(?m)^#+ (.*)", target))
              .as(link + " in " + page)
              .map(
                  heading ->
                      heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
              .contains(parts[1]);
        }
      }
    }
  }

  @Test
  void theReadmeListsEveryPageForUsersAndTheArchitectureTheRest() throws IOException {
    for (Path page : pages()) {
      Path index =
          page.getParent().endsWith("contributing") && !page.endsWith("architecture.md")
              ? DOCS.resolve("contributing/architecture.md")
              : README;
      if (!page.equals(README)) {
        assertThat(found("\\]\\(([^)#]+)", index)).map(index::resolveSibling).contains(page);
      }
    }
  }

  @Test
  void everyAlertHasATestAndAdvice() throws IOException {
    List<String> alerts = found("alert: (\\w+)", Checkout.root().resolve("monitoring/alerts.yml"));

    assertThat(alerts).isNotEmpty();
    assertThat(found("alertname: (\\w+)", Checkout.root().resolve("monitoring/alerts-test.yml")))
        .containsAll(alerts);
    assertThat(found("`(Spanline\\w+)`", DOCS.resolve("guides/on-call.md"))).containsAll(alerts);
  }

  private static List<String> found(String regex, Path file) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> files = Files.walk(DOCS)) {
      return Stream.concat(Stream.of(README), files.filter(file -> file.toString().endsWith(".md")))
          .toList();
    }
  }
}
