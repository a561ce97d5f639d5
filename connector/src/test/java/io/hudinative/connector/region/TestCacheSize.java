/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.units.DataSize;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.split.statistics.StatisticsEstimator;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cache's count of its bytes, against the heap that emptying it frees. */
@Tag("slow")
final class TestCacheSize {
    private static final long MAX_BYTES = 8 << 20;

    /** In a JVM of its own, as other tests' servers allocate and free in this one. */
    @Test
    void holdsNoMoreHeapThanItsLimit(@TempDir Path folder) throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                // This collector's full collection then leaves no garbage.
                "-XX:+UseSerialGC",
                "-XX:MarkSweepDeadRatio=0",
                "-Dproject.root=" + System.getProperty("project.root"),
                "-cp",
                System.getProperty("java.class.path"),
                TestCacheSize.class.getName()));
        int status = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start()
                .waitFor();
        String printed = Files.readString(output);
        System.out.print(printed);
        assertThat(status).as(printed).isZero();
    }

    static void main() {
        SharedCache cache = new SharedCache(MAX_BYTES);
        for (String name : TestTables.names()) {
            if (name.matches("v[689]_(cow|mor)_(?!.*(hfile|orc|mixed|custom_payload)).*")) {
                Snapshot snapshot = TestTables.latest(new TableAccess(
                        TestTables.access(UnpackedTables.folder(name)).storage(),
                        cache,
                        Parallel.SERIAL,
                        new Counters(),
                        DataSize.of(15, DataSize.Unit.MEGABYTE)));
                StatisticsEstimator.estimate(snapshot, SnapshotRows.request(TupleDomain.all()), _ -> true);
                SnapshotRows.planned(snapshot, TupleDomain.all());
                SnapshotRows.planned(
                        snapshot,
                        TupleDomain.withColumnDomains(
                                Map.of(RecordKeyColumn.STORED, Domain.singleValue(VARCHAR, utf8Slice("1")))));
            }
        }
        long counted = cache.usedBytes();
        long before = usedHeap();
        cache.clear();
        long freed = before - usedHeap();
        Reference.reachabilityFence(cache);
        System.out.println("The cache counted %s bytes, and held %s".formatted(counted, freed));
        assertThat(counted).isBetween(MAX_BYTES * 9 / 10, MAX_BYTES);
        assertThat(freed).isBetween(counted / 3, MAX_BYTES);
    }

    private static long usedHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
