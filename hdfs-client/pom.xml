<?xml version="1.0" encoding="UTF-8"?>
<!--
  Gathers the jars of the zip's hdfs/ folder. Trino loads them apart from the plugin's own, and refuses to find them
  among those, so they are resolved apart too.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.hudinative</groupId>
        <artifactId>trino-hudi-native-root</artifactId>
        <version>0.1.0</version>
    </parent>

    <artifactId>hdfs-client</artifactId>
    <packaging>pom</packaging>

    <dependencies>
        <dependency>
            <groupId>io.trino</groupId>
            <artifactId>trino-hdfs</artifactId>
            <scope>runtime</scope>
        </dependency>
    </dependencies>

    <build>
        <plugins>
            <plugin>
                <artifactId>maven-dependency-plugin</artifactId>
                <executions>
                    <execution>
                        <goals>
                            <goal>copy-dependencies</goal>
                        </goals>
                        <phase>package</phase>
                        <configuration>
                            <includeScope>runtime</includeScope>
                            <!-- Trino's HDFS class loader takes these from the plugin or the server. -->
                            <excludeArtifactIds>guava,jackson-annotations,jts-core,slice,trino-spi</excludeArtifactIds>
                            <outputDirectory>${project.build.directory}/trino-${dep.trino.version}</outputDirectory>
                            <prependGroupId>true</prependGroupId>
                            <silent>true</silent>
                        </configuration>
                    </execution>
                </executions>
            </plugin>
        </plugins>
    </build>
</project>
