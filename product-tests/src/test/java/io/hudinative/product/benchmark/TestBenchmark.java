/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import static io.hudinative.product.project.Scripts.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.product.project.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestBenchmark {
    @Test
    void namesUnknownWorkload() throws IOException, InterruptedException {
        assertThat(Outcome.of(script("benchmark", "--workloads", "lookup,join")).oneLineFailure())
                .startsWith("benchmark: there is no workload join: choose from [aggregate,");
    }

    @Test
    void saysHowToGetMinio(@TempDir Path empty) throws IOException, InterruptedException {
        ProcessBuilder benchmark = script("benchmark", "--workloads", "replicate");
        benchmark.environment().put("MINIO", empty.resolve("minio").toString());
        assertThat(Outcome.of(benchmark).oneLineFailure()).startsWith("benchmark: replicate needs MinIO");
    }

    @Test
    @Tag("slow")
    void writesWithoutSpark(@TempDir Path cache) throws IOException, InterruptedException {
        ProcessBuilder benchmark =
                script("benchmark", "--workloads", "writes", "--rows", "10000", "--rounds", "2", "--spark-rounds", "0");
        benchmark.environment().put("XDG_CACHE_HOME", cache.toString());
        assertThat(Outcome.of(benchmark).success())
                .noneMatch(line -> line.contains("Spark"))
                .filteredOn(line -> line.startsWith("| Iceberg | 2 |"))
                .hasSize(3);
        assertThat(cache.resolve("trino-hudi-native/benchmark/lake")).isEmptyDirectory();
    }

    /** The benchmark checks every answer itself, so its success says that we agree with Spark on a fresh table. */
    @Test
    @Tag("slow")
    void writesItsTableAndRunsEveryWorkload(@TempDir Path cache) throws IOException, InterruptedException {
        ProcessBuilder benchmark = script("benchmark", "--rows", "10000", "--rounds", "1", "--warmup", "0");
        benchmark.environment().put("XDG_CACHE_HOME", cache.resolve("my cache").toString());
        List<String> report = Outcome.of(benchmark).success();
        assertThat(report)
                .filteredOn(line -> line.startsWith("| bundled, unmerged"))
                .hasSize(15)
                .allMatch(line -> line.endsWith(" 1.00 |"));
        assertThat(report)
                .filteredOn(line -> line.startsWith("| native, merged"))
                .hasSize(29);
        assertThat(report)
                .filteredOn(line -> line.startsWith("| Hive connector"))
                .hasSize(1);
    }
}
