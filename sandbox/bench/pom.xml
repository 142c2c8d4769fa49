<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.spanline</groupId>
    <artifactId>spanline-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sandbox-bench</artifactId>
  <description>The benchmarks.</description>

  <dependencies>
    <dependency>
      <groupId>dev.spanline</groupId>
      <artifactId>sandbox-stack</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.spanline</groupId>
      <artifactId>runtime-baselines</artifactId>
      <version>${project.version}</version>
    </dependency>

    <!-- Not on the classpath: the worker loads it as a plugin, so it is built first. -->
    <dependency>
      <groupId>dev.spanline</groupId>
      <artifactId>runtime-debezium-spanner</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
