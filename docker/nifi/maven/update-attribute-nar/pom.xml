<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- Apache publishes this NAR's jars but not the NAR. The coordinates are those that exported flows name. -->
  <parent>
    <groupId>org.apache.nifi</groupId>
    <artifactId>nifi-update-attribute-bundle</artifactId>
    <version>2.3.0</version>
    <relativePath />
  </parent>
  <artifactId>nifi-update-attribute-nar</artifactId>
  <packaging>nar</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-update-attribute-processor</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
