package dev.spanline.it.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String COMMON = "dev.spanline.common..";
  private static final String SOURCE = "dev.spanline.source..";
  private static final String BIGQUERY = "dev.spanline.bigquery..";
  private static final String SINK = "dev.spanline.sink..";

  private static final String DATASTREAM = "dev.spanline.datastream..";
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.spanline");

  @Test
  void connectorsShareOnlyCommonAndKnowNothingOfToolsOrTheSandbox() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("common")
        .definedBy(COMMON)
        .layer("source")
        .definedBy(SOURCE)
        .layer("bigquery")
        .definedBy(BIGQUERY)
        .layer("sink")
        .definedBy(SINK)
        .layer("datastream")
        .definedBy(DATASTREAM)
        .layer("tools")
        .definedBy("dev.spanline.tools..")
        .layer("sandbox")
        .definedBy("dev.spanline.sandbox..")
        .whereLayer("source")
        .mayOnlyBeAccessedByLayers("tools")
        .whereLayer("bigquery")
        .mayOnlyBeAccessedByLayers("tools")
        .whereLayer("sink")
        .mayOnlyBeAccessedByLayers("tools")
        .whereLayer("datastream")
        .mayOnlyBeAccessedByLayers("tools")
        .whereLayer("tools")
        .mayOnlyBeAccessedByLayers("sandbox")
        .whereLayer("sandbox")
        .mayNotBeAccessedByAnyLayer()
        // So that no stand-in or checker can inherit a connector's mistake.
        .whereLayer("common")
        .mayOnlyBeAccessedByLayers("source", "bigquery", "sink", "datastream", "tools")
        .check(CLASSES);
  }

  @Test
  void connectorsOpenKafkaClientsOnlyForTheAppliedWatermark() {
    noClasses()
        .that()
        .resideInAnyPackage(COMMON, SOURCE, BIGQUERY, SINK, DATASTREAM)
        .and()
        .resideOutsideOfPackage("dev.spanline.common.watermark")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "org\\.apache\\.kafka\\.clients\\.(admin\\..*|.*\\.(Kafka)?(Consumer|Producer))")
        .check(CLASSES);
  }

  @Test
  void theBigQuerySinkNeedsNoSpannerClient() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.getPackageName().startsWith("dev.spanline.bigquery"))
                .flatMap(type -> type.getTransitiveDependenciesFromSelf().stream())
                .map(Dependency::getTargetClass)
                .map(JavaClass::getPackageName)
                .distinct())
        .contains("dev.spanline.common.config")
        .noneMatch(name -> name.startsWith("com.google.cloud.spanner"));
  }
}
