<?xml version="1.0" encoding="UTF-8"?>
<!-- The lib folder of every zip. -->
<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0">
  <files>
    <file>
      <source>${project.build.directory}/grpc-netty-shaded-jdk-tls.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <!-- Spanner's client keeps xDS and RLS for DirectPath, and Tink and Monitoring, which its
           options refer to. -->
      <excludes>
        <!-- The worker provides these. -->
        <exclude>org.apache.kafka:*</exclude>
        <exclude>org.slf4j:*</exclude>
        <!-- The zip has the jar that grpc-netty-jar.xml makes of it. -->
        <exclude>io.grpc:grpc-netty-shaded</exclude>
        <!-- Annotations that nothing reads at run time. -->
        <exclude>com.google.android:annotations</exclude>
        <exclude>com.google.auto.value:auto-value-annotations</exclude>
        <exclude>com.google.code.findbugs:jsr305</exclude>
        <exclude>com.google.errorprone:error_prone_annotations</exclude>
        <exclude>com.google.guava:listenablefuture</exclude>
        <exclude>com.google.j2objc:j2objc-annotations</exclude>
        <exclude>javax.annotation:javax.annotation-api</exclude>
        <exclude>org.checkerframework:*</exclude>
        <exclude>org.codehaus.mojo:animal-sniffer-annotations</exclude>
        <exclude>org.jspecify:jspecify</exclude>
        <!-- The password login of self-hosted Spanner, which no setting turns on. -->
        <exclude>org.bouncycastle:*</exclude>
        <!-- Arrow, test transports and BigQuery's preview APIs. -->
        <exclude>org.apache.arrow:*</exclude>
        <exclude>io.netty:*</exclude>
        <exclude>com.google.flatbuffers:*</exclude>
        <exclude>io.grpc:grpc-inprocess</exclude>
        <exclude>com.google.api.grpc:*-bigquerystorage-v1alpha</exclude>
        <exclude>com.google.api.grpc:*-bigquerystorage-v1beta*</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</component>
