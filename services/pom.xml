<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.hudinative</groupId>
        <artifactId>trino-hudi-native-root</artifactId>
        <version>0.1.0</version>
    </parent>

    <artifactId>services</artifactId>

    <dependencies>
        <dependency>
            <groupId>io.hudinative</groupId>
            <artifactId>commit</artifactId>
        </dependency>
        <dependency>
            <groupId>io.hudinative</groupId>
            <artifactId>format</artifactId>
        </dependency>
        <dependency>
            <groupId>io.hudinative</groupId>
            <artifactId>metadata-client</artifactId>
        </dependency>
        <dependency>
            <groupId>io.hudinative</groupId>
            <artifactId>reader</artifactId>
        </dependency>
        <dependency>
            <groupId>io.hudinative</groupId>
            <artifactId>writer</artifactId>
        </dependency>
        <dependency>
            <groupId>com.google.guava</groupId>
            <artifactId>guava</artifactId>
        </dependency>
        <dependency>
            <groupId>io.trino</groupId>
            <artifactId>trino-filesystem</artifactId>
        </dependency>
        <dependency>
            <groupId>io.airlift</groupId>
            <artifactId>slice</artifactId>
            <scope>provided</scope>
        </dependency>
        <dependency>
            <groupId>io.trino</groupId>
            <artifactId>trino-spi</artifactId>
            <scope>provided</scope>
        </dependency>
    </dependencies>
</project>
