<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: these programs run with their own dependency versions, not Spanline's. -->
  <groupId>dev.spanline</groupId>
  <artifactId>sandbox-runtimes</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Programs that the sandbox runs; each module leaves its jars in target/lib.</description>

  <modules>
    <module>kafka</module>
    <module>kafka-3.9</module>
    <module>kafka-3.6</module>
    <module>jmx-exporter</module>
    <module>avro-converter</module>
    <module>debezium-spanner</module>
    <module>debezium-postgres</module>
    <module>debezium-mysql</module>
    <module>debezium-mariadb</module>
  </modules>

  <properties>
    <debezium.version>3.7.1.Final</debezium.version>
    <!-- A plugin leaves out what the worker provides. -->
    <left.out.groups>org.apache.kafka,org.slf4j</left.out.groups>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
              <excludeGroupIds>${left.out.groups}</excludeGroupIds>
              <silent>true</silent>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- Only so that "mvn spotless:apply" can pass through these modules. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>confluent</id>
      <modules>
        <module>confluent-converter</module>
      </modules>
    </profile>
  </profiles>
</project>
