<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>nifi-testkit</groupId>
  <artifactId>nifi-lib</artifactId>
  <version>2.3.0</version>
  <packaging>pom</packaging>
  <description>Gathers the jars and NARs of NiFi's lib folder.</description>
  <modules>
    <module>standard-nar</module>
    <module>published</module>
    <module>update-attribute-nar</module>
  </modules>
</project>
