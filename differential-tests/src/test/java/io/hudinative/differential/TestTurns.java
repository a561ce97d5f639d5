/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.connector.testing.SparkProcess;
import io.hudinative.connector.testing.TestLake;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * Trino and Hudi's engines write one table in turns. {@link TurnRun} has the assertions. The system property
 * {@code turns.seeds}, such as {@code 7,40}, replaces the seeds of each test.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestTurns {
    private final TestLake lake = TestLake.shared();

    @BeforeAll
    void addCatalogs() {
        TrinoTurns.addCatalogs(lake, lake.runner(), Map.of());
    }

    @TestFactory
    Stream<DynamicTest> withTheJavaClient() {
        return each(
                IntStream.of(4, 3),
                seed -> new TurnRun(lake.runner(), lake.folder("turns_" + seed), seed, Optional.empty()).run(8));
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> onTwoWorkers() throws Exception {
        QueryRunner cluster = lake.startCluster(2);
        // The nodes are in one process, and would share a folder of facts.
        TrinoTurns.addCatalogs(lake, cluster, Map.of("hudi.facts.max-size", "0B"));
        return each(
                        IntStream.range(0, 16),
                        seed -> new TurnRun(cluster, lake.folder("cluster_turns_" + seed), seed, Optional.empty())
                                .run(48))
                .onClose(cluster::close);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> withSparkToo() {
        return each(IntStream.of(0, 1, 4), this::runWithSpark);
    }

    private void runWithSpark(int seed) throws IOException {
        Path scratch = Files.createTempDirectory(lake.root(), "spark-");
        // Before table version 8, Hudi attaches logs to the wrong base file unless its process is in the timeline's
        // zone.
        TimeZone usual = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
        try (SparkProcess spark = new SparkProcess(scratch)) {
            new TurnRun(lake.runner(), lake.folder("spark_turns_" + seed), seed, Optional.of(spark)).run(30);
        } finally {
            TimeZone.setDefault(usual);
        }
    }

    private static Stream<DynamicTest> each(IntStream usualSeeds, ThrowingConsumer<Integer> test) {
        Stream<Integer> seeds = Optional.ofNullable(System.getProperty("turns.seeds"))
                .map(list -> Stream.of(list.split(",")).map(Integer::valueOf))
                .orElseGet(usualSeeds::boxed);
        return DynamicTest.stream(seeds, seed -> "seed " + seed, test);
    }
}
