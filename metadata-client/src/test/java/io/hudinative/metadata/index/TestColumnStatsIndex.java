/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static io.airlift.slice.Slices.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestColumnStatsIndex {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "v6_mor_trips",
                "v6_cow_archived",
                "v8_mor_trips",
                "v9_cow_trips",
                "v9_mor_trips",
                "v9_mor_many_pages",
                "v9_mor_compaction",
                "v9_mor_odd_partitions",
                "v9_cow_replace"
            })
    void rangesAreThoseOfTheParquetFiles(String table) {
        Snapshot snapshot = UnpackedTables.latest(table);
        ColumnStatsIndex index = index(snapshot);
        Set<HudiType.Kind> compared = new HashSet<>();
        for (ColumnReference column :
                snapshot.definition().columns().stream().filter(index::covers).toList()) {
            for (PartitionSlices partition : snapshot.slices(snapshot.partitions())) {
                FileRanges ranges = index.ranges(column, List.of(partition)).getFirst();
                for (int slice = 0; slice < partition.slices().size(); slice++) {
                    if (ranges.bounded(partition.firstFile(slice))) {
                        assertRange(
                                snapshot, partition.slices().get(slice), column, ranges, partition.firstFile(slice));
                        compared.add(column.type().kind());
                    }
                }
            }
        }
        assertThat(compared).contains(HudiType.Kind.STRING, HudiType.Kind.INT, HudiType.Kind.LONG);
    }

    @Test
    void logsHaveRangesAndALogOfDeletesHasNoRows() {
        Snapshot snapshot = UnpackedTables.latest("v9_mor_many_pages");

        FileRanges ranges = index(snapshot)
                .ranges(snapshot.definition().column("seq"), List.of(snapshot.slices("")))
                .getFirst();

        assertThat(ranges.fileCount()).isEqualTo(3);
        assertThat(List.of(ranges.min(1), ranges.max(1))).containsExactly(100_003L, 103_996L);
        assertThat(IntStream.range(0, 3).filter(ranges::holdsNoRows)).containsExactly(2);
    }

    @Test
    void floatingPointIsNotTrusted() {
        Snapshot snapshot = UnpackedTables.latest("v9_cow_trips");

        assertThat(index(snapshot).covers(snapshot.definition().column("fare"))).isFalse();
        assertThat(index(snapshot).covers(snapshot.definition().column("tip"))).isTrue();
    }

    @Test
    void keysAreHashedAsHudiHashesThem() {
        assertThat(MetadataKeys.column("id")).isEqualTo("sLZoasJosec=");
        assertThat(MetadataKeys.partition("")).isEqualTo("FXThHwelITM=");
    }

    private static void assertRange(
            Snapshot snapshot, FileSlice slice, ColumnReference column, FileRanges ranges, int file) {
        try (ParquetFile parquet = ParquetFile.open(snapshot.table(), slice.firstFile())) {
            List<Statistics<?>> chunks = parquet.footer().rowGroups().stream()
                    .flatMap(group -> group.columns().stream())
                    .filter(chunk -> chunk.getPath().toDotString().equalsIgnoreCase(column.dottedName()))
                    .<Statistics<?>>map(chunk -> chunk.getStatistics())
                    .toList();
            Statistics<?> whole = chunks.getFirst().copy();
            chunks.stream().skip(1).forEach(whole::mergeStatistics);

            assertThat(ranges.valueCount(file)).isEqualTo(parquet.footer().rowCount());
            assertThat(ranges.nullCount(file)).isEqualTo(whole.getNumNulls());
            if (column.type().kind() == HudiType.Kind.STRING) {
                assertThat(List.of(ranges.minText(file), ranges.maxText(file)))
                        .containsExactly(wrappedBuffer(whole.getMinBytes()), wrappedBuffer(whole.getMaxBytes()));
            } else {
                assertThat(List.of(ranges.min(file), ranges.max(file)))
                        .as("%s", column)
                        .containsExactly(number(whole.genericGetMin()), number(whole.genericGetMax()));
            }
        }
    }

    private static long number(Comparable<?> bound) {
        return switch (bound) {
            case Boolean flag -> flag ? 1 : 0;
            case Binary unscaled -> new BigInteger(unscaled.getBytes()).longValueExact();
            default -> ((Number) bound).longValue();
        };
    }

    private static ColumnStatsIndex index(Snapshot snapshot) {
        return new ColumnStatsIndex(
                snapshot.index(ColumnStatsIndex.PARTITION).orElseThrow(),
                ColumnStatsIndex.PARTITION,
                snapshot.properties(),
                snapshot.definition());
    }
}
