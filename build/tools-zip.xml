<?xml version="1.0" encoding="UTF-8"?>
<!-- The tools, with the manual and the files that it links to, each where the checkout has it. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>tools</id>
  <formats>
    <format>zip</format>
  </formats>
  <files>
    <file>
      <source>${project.basedir}/src/main/bin/spanline</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/generated-sources/license/THIRD-PARTY.txt</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${root}</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>config/**</include>
        <include>docs/**</include>
        <include>monitoring/**</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <!-- What a worker provides to a connector. -->
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.apache.kafka:*</include>
        <include>org.slf4j:*</include>
      </includes>
    </dependencySet>
  </dependencySets>
  <componentDescriptors>
    <componentDescriptor>libraries.xml</componentDescriptor>
  </componentDescriptors>
</assembly>
