<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.hudinative</groupId>
        <artifactId>trino-hudi-native-root</artifactId>
        <version>0.1.0</version>
    </parent>

    <artifactId>product-tests</artifactId>
    <description>Tests of the packaged plugin in real servers, and of the scripts in bin/</description>

    <properties>
        <mdep.analyze.skip>true</mdep.analyze.skip>
    </properties>

    <dependencies>
        <dependency>
            <groupId>io.trino</groupId>
            <artifactId>trino-parquet</artifactId>
            <scope>test</scope>
        </dependency>
        <dependency>
            <groupId>io.hudinative</groupId>
            <artifactId>tools</artifactId>
            <version>${project.version}</version>
            <scope>test</scope>
        </dependency>
    </dependencies>

    <build>
        <plugins>
            <plugin>
                <artifactId>maven-jar-plugin</artifactId>
                <configuration>
                    <skipIfEmpty>true</skipIfEmpty>
                </configuration>
            </plugin>
            <!-- These tests need the plugin's zip, which "mvn test" does not build. -->
            <plugin>
                <artifactId>maven-surefire-plugin</artifactId>
                <executions>
                    <execution>
                        <id>default-test</id>
                        <phase>integration-test</phase>
                    </execution>
                </executions>
            </plugin>
        </plugins>
    </build>
</project>
