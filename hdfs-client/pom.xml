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
            <exclusions>
                <!-- Trino's HDFS class loader takes these from the plugin or the server. -->
                <exclusion>
                    <groupId>com.fasterxml.jackson.core</groupId>
                    <artifactId>jackson-annotations</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>com.google.guava</groupId>
                    <artifactId>guava</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>io.airlift</groupId>
                    <artifactId>slice</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>io.trino</groupId>
                    <artifactId>trino-spi</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>org.locationtech.jts</groupId>
                    <artifactId>jts-core</artifactId>
                </exclusion>
                <!-- Hadoop's file system decompresses nothing. -->
                <exclusion>
                    <groupId>org.lz4</groupId>
                    <artifactId>lz4-java</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>org.xerial.snappy</groupId>
                    <artifactId>snappy-java</artifactId>
                </exclusion>
                <!-- Nothing for HDFS uses OkHttp. -->
                <exclusion>
                    <groupId>com.squareup.okhttp3</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>com.squareup.okio</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>org.jetbrains.kotlin</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
                <!-- Nothing for HDFS uses the HTTP client of the plugin toolkit. -->
                <exclusion>
                    <groupId>org.eclipse.jetty</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>org.eclipse.jetty.compression</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
                <exclusion>
                    <groupId>org.eclipse.jetty.http2</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
                <!-- S3 is read without Hadoop, so nothing here decrypts it. -->
                <exclusion>
                    <groupId>com.amazonaws</groupId>
                    <artifactId>aws-java-sdk-kms</artifactId>
                </exclusion>
                <!-- The file cache is the plugin's. -->
                <exclusion>
                    <groupId>org.alluxio</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
            </exclusions>
        </dependency>
    </dependencies>

    <build>
        <plugins>
            <plugin>
                <groupId>org.cyclonedx</groupId>
                <artifactId>cyclonedx-maven-plugin</artifactId>
            </plugin>
            <plugin>
                <groupId>org.codehaus.mojo</groupId>
                <artifactId>license-maven-plugin</artifactId>
            </plugin>
            <!-- Or the jars of an earlier build would stay. -->
            <plugin>
                <artifactId>maven-clean-plugin</artifactId>
                <executions>
                    <execution>
                        <id>remove-old-jars</id>
                        <goals>
                            <goal>clean</goal>
                        </goals>
                        <phase>prepare-package</phase>
                        <configuration>
                            <excludeDefaultDirectories>true</excludeDefaultDirectories>
                            <filesets>
                                <fileset>
                                    <directory>${project.build.directory}/jars</directory>
                                </fileset>
                            </filesets>
                        </configuration>
                    </execution>
                </executions>
            </plugin>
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
                            <outputDirectory>${project.build.directory}/jars</outputDirectory>
                            <excludeArtifactIds>gcs-connector</excludeArtifactIds>
                            <prependGroupId>true</prependGroupId>
                            <silent>true</silent>
                        </configuration>
                    </execution>
                    <!--
                      Older releases bring Hadoop's client for Google Cloud Storage, of over 30 MB. GCS is read without Hadoop,
                      but Trino's HDFS module links against these classes.
                    -->
                    <execution>
                        <id>unpack-gcs-classes</id>
                        <goals>
                            <goal>unpack-dependencies</goal>
                        </goals>
                        <phase>package</phase>
                        <configuration>
                            <includeArtifactIds>gcs-connector</includeArtifactIds>
                            <includes>
                                com/google/cloud/hadoop/fs/gcs/GoogleHadoopFileSystem.class,
                                com/google/cloud/hadoop/repackaged/gcs/com/google/auth/**,
                                com/google/cloud/hadoop/repackaged/gcs/com/google/api/client/**,
                                com/google/cloud/hadoop/repackaged/gcs/com/google/api/services/storage/Storage.class,
                                com/google/cloud/hadoop/repackaged/gcs/com/google/cloud/hadoop/util/HadoopCredentialsConfiguration*
                            </includes>
                            <outputDirectory>${project.build.directory}/jars/classes</outputDirectory>
                            <overWriteReleases>true</overWriteReleases>
                            <silent>true</silent>
                        </configuration>
                    </execution>
                </executions>
            </plugin>
        </plugins>
    </build>
</project>
