/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trino.filesystem.Location;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestLocations {
    @ParameterizedTest
    @CsvSource({
        "s3://bucket/lake, s3://bucket/lake",
        "' S3://bucket/Lake// ', s3://bucket/Lake",
        "s3://bucket, s3://bucket/",
        "/data/my lake/, local:///data/my lake",
        "file:/data/lake, file:///data/lake",
        "local:///, local:///",
        "hdfs://name:8020/a, hdfs://name:8020/a"
    })
    void parsesWhatPeopleType(String text, String expected) {
        assertThat(Locations.parse(text)).isEqualTo(Location.of(expected));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "lake", "../lake", "s3://", "://bucket"})
    void explainsWhatIsNoUri(String text) {
        assertThatThrownBy(() -> Locations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("such as s3://bucket/folder");
    }

    @ParameterizedTest
    @CsvSource({
        "s3://b/lake, s3://b/lake, ''",
        "s3://b/lake, s3a://b/lake/t/p, t/p",
        "s3://b, s3://b/t, t",
        "local:///lake, file:///lake/t, t",
        "s3://b/lake, s3://b/lake2/t,",
        "s3://b/lake, s3://c/lake/t,",
        "s3://b/lake, gs://b/lake/t,",
        "s3://b/lake, s3://b/lake/../t,",
        "hdfs://n:1/a, hdfs://n:2/a/t,",
        "abfs://x@n/a, abfs://y@n/a/t,"
    })
    void relativizesOnlyBelowTheRoot(String root, String location, String expected) {
        assertThat(Locations.relativize(Locations.parse(root), Locations.parse(location)))
                .isEqualTo(Optional.ofNullable(expected));
    }

    @Test
    void pathStaysInsideUnlessItClimbsOrIsAbsolute() {
        assertThat(List.of("", "a/b", "..a/b..", ".hoodie/x", "a=...")).allMatch(Locations::staysInside);
        assertThat(List.of("..", "../a", "a/..", "a/../../b", "/a", "a\0b")).noneMatch(Locations::staysInside);
    }

    @ParameterizedTest
    @CsvSource({
        "/data/source, hdfs://name:8020/lake/t, hdfs://name:8020/data/source",
        "/data, local:///lake/t, local:///data",
        "s3://other/data, hdfs://name/t, s3://other/data"
    })
    void pathWithoutASchemeLiesOnTheTablesStore(String path, String table, String expected) {
        assertThat(Locations.parse(path, Location.of(table))).hasToString(expected);
    }
}
