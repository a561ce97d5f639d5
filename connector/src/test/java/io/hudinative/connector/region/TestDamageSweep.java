/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.airlift.slice.Slices;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.reader.key.RecordKeyColumn;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each file of a table is lost, emptied and cut in turn. Scans and lookups then give the right rows, or an error that names it. */
@Tag("slow")
final class TestDamageSweep {
    private static final long SEED = Long.getLong("sweep.seed", 1);

    private enum Outcome {
        RIGHT_ROWS,
        CLEAR_ERROR,
        NO_TABLE,
        /** The very files of a table whose writer has yet to finish that commit. */
        PENDING_COMMIT
    }

    private static final class OtherRows extends RuntimeException {
        private OtherRows(List<String> rows) {
            super(rows.toString());
        }

        static void check(List<String> rows, List<String> right) {
            if (!rows.equals(right)) {
                throw new OtherRows(rows);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("tables")
    void noFaultGivesOtherRows(String name) {
        TableFiles table = TableFiles.of(name);
        List<String> right = SnapshotRows.of(table);
        List<String> keys = SnapshotRows.keys(table);
        List<String> faults = new ArrayList<>();
        Multiset<Outcome> outcomes = EnumMultiset.create(Outcome.class);
        Random random = new Random(SEED);
        table.contents()
                .forEach((path, content) -> ImmutableMap.of(
                                "lost", table.without(path::equals),
                                "emptied", table.cut(path, 0),
                                "cut", table.cut(path, content.length < 2 ? 0 : 1 + random.nextInt(content.length - 1)))
                        .forEach((harm, damaged) -> {
                            try {
                                outcomes.add(judge(
                                        damaged,
                                        path,
                                        right,
                                        keys,
                                        table.commits().size()
                                                > damaged.commits().size()));
                            } catch (AssertionError | RuntimeException e) {
                                faults.add("%s %s: %s".formatted(harm, path, Ascii.truncate(e.toString(), 500, "...")));
                            }
                        }));
        System.out.println(name + ": " + outcomes);
        assertThat(faults).isEmpty();
        assertThat(outcomes).contains(Outcome.RIGHT_ROWS, Outcome.CLEAR_ERROR);
    }

    /**
     * Most of Hudi's formats have no checksum, so a changed byte can read as another value. That may change rows only in
     * a data file, or in a replacecommit, which alone says which file groups it replaced. It must be rare even there.
     */
    @ParameterizedTest
    @MethodSource("tables")
    void changedByteGivesRowsOrAClearError(String name) {
        TableFiles table = TableFiles.of(name);
        List<String> right = SnapshotRows.of(table);
        List<String> keys = SnapshotRows.keys(table);
        Multiset<String> outcomes = TreeMultiset.create();
        List<String> faults = new ArrayList<>();
        Random random = new Random(SEED);
        for (String path : Maps.filterValues(table.contents(), content -> content.length > 0)
                .keySet()) {
            for (int round = 0; round < Integer.getInteger("sweep.bytes", 1); round++) {
                try {
                    outcomes.add(judge(table.garbled(path, random), path, right, keys, false)
                            .name());
                } catch (OtherRows _) {
                    outcomes.add("OTHER_ROWS");
                    if (!TableFiles.isData(path) && !path.endsWith(".replacecommit")) {
                        faults.add(path + " gave other rows");
                    }
                } catch (AssertionError | RuntimeException e) {
                    faults.add(path + ": " + Ascii.truncate(Throwables.getStackTraceAsString(e), 900, "..."));
                }
            }
        }
        System.out.println(name + ": " + outcomes);
        assertThat(faults).isEmpty();
        assertThat(outcomes).contains(Outcome.CLEAR_ERROR.name());
        assertThat(outcomes.count("OTHER_ROWS")).isLessThanOrEqualTo(outcomes.size() / 50);
    }

    static List<String> tables() {
        return Splitter.on(',')
                .splitToList(System.getProperty("sweep.tables", "v6_mor_compaction,v9_mor_archived,v9_cow_replace"));
    }

    private static Outcome judge(
            TableFiles damaged, String path, List<String> right, List<String> keys, boolean commitLost) {
        try {
            Optional<Snapshot> snapshot = SnapshotLoader.latest(SnapshotRows.access(damaged));
            if (snapshot.isEmpty()) {
                assertThat(path)
                        .as("only the loss of its properties may hide a table")
                        .isEqualTo(TableProperties.PATH);
                assertThat(damaged.contents()).doesNotContainKey(path);
                return Outcome.NO_TABLE;
            }
            List<String> rows = SnapshotRows.planned(snapshot.get(), TupleDomain.all());
            boolean pending = commitLost && !rows.equals(right);
            OtherRows.check(rows, pending ? SnapshotRows.of(damaged) : right);
            Domain wanted = Domain.multipleValues(VARCHAR, Lists.transform(keys, Slices::utf8Slice));
            if (!pending) {
                OtherRows.check(
                        SnapshotRows.planned(
                                snapshot.get(), TupleDomain.withColumnDomains(Map.of(RecordKeyColumn.STORED, wanted))),
                        right);
            }
            return pending ? Outcome.PENDING_COMMIT : Outcome.RIGHT_ROWS;
        } catch (TrinoException e) {
            assertThat(e.getErrorCode().getName()).as(e.getMessage()).matches("HUDI_.*|NOT_SUPPORTED");
            assertThat(e.getMessage()).contains(SimulatedRegion.TABLE, nameInError(damaged, path, commitLost));
            return Outcome.CLEAR_ERROR;
        }
    }

    /** Only a completed file's own name has its completion time, so a lost one is named by its commit. */
    private static String nameInError(TableFiles damaged, String path, boolean commitLost) {
        return commitLost ? "Commit " + damaged.writer(path) : path;
    }
}
