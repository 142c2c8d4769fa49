<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.spanline</groupId>
    <artifactId>sandbox-runtimes</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>runtime-debezium-mysql</artifactId>
  <packaging>pom</packaging>
  <description>Debezium's MySQL connector, as a worker plugin.</description>

  <dependencies>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-mysql</artifactId>
      <version>${debezium.version}</version>
    </dependency>
  </dependencies>
</project>
