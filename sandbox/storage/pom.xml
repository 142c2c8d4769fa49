<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.spanline</groupId>
    <artifactId>spanline-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sandbox-storage</artifactId>
  <description>A strict stand-in for Cloud Storage, and Google's Pub/Sub emulator.</description>

  <dependencies>
    <dependency>
      <groupId>dev.spanline</groupId>
      <artifactId>sandbox-spanner</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.cloud</groupId>
      <artifactId>google-cloud-storage</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
