<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- Apache publishes this NAR's jars but not the NAR. The coordinates are those that exported flows name. -->
  <parent>
    <groupId>org.apache.nifi</groupId>
    <artifactId>nifi-standard-bundle</artifactId>
    <version>2.3.0</version>
    <relativePath />
  </parent>
  <artifactId>nifi-standard-nar</artifactId>
  <packaging>nar</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-standard-shared-nar</artifactId>
      <version>${project.version}</version>
      <type>nar</type>
    </dependency>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-standard-processors</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
