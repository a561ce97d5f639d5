/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.hudinative.connector.HudiConnectorFactory;
import io.hudinative.connector.handle.ChangeSplit;
import io.hudinative.connector.handle.HudiSplit;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.connector.handle.SummarySplit;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.metadata.testing.TestTables;
import io.trino.node.InternalNode;
import io.trino.spi.HostAddress;
import io.trino.spi.Node;
import io.trino.spi.NodeVersion;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SortOrder;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.testing.TestingConnectorContext;
import io.trino.testing.TestingConnectorSession;
import io.trino.testing.TestingNodeManager;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plans scans of each kind for a cluster of twenty workers, and looks at where their splits want to go. */
final class TestWorkerAffinity {
    private final TestingNodeManager nodes = TestingNodeManager.builder()
            .doNotScheduleOnCoordinator()
            .addNodes(
                    IntStream.range(0, 20).mapToObj(TestWorkerAffinity::worker).toList())
            .build();

    @Test
    void allWorkOnAFileGroupPrefersTheSameWorkers(@TempDir Path root) {
        Snapshot latest =
                TestTables.latest(TestTables.access(TestTables.unpack("v9_mor_trips", root.resolve("lake/trips"))));
        Ranking ranking = new Ranking(
                List.of(new Ranking.Key(latest.definition().column("fare"), SortOrder.ASC_NULLS_LAST)), 1000);
        Scan rows = new Scan.SnapshotScan(Optional.empty(), OptionalLong.empty(), Optional.empty());
        Scan changes = new Scan.ChangeScan(new Cursors(latest).range(HistoryRange.Kind.CHANGES, "0", Optional.empty()));
        Connector connector = new HudiConnectorFactory()
                .create(
                        "affinity",
                        Map.of(
                                "fs.local.enabled",
                                "true",
                                "local.location",
                                root.toString(),
                                "hudi.catalog.type",
                                "directory",
                                "hudi.catalog.warehouse",
                                "local:///"),
                        new TestingConnectorContext(nodes));
        try {
            Map<String, List<HostAddress>> byGroup = new HashMap<>();
            for (SliceSplit split : splits(connector, rows, false, SliceSplit.class)) {
                assertThat(split.getAddresses()).hasSize(2);
                byGroup.put(split.slice().fileId(), split.getAddresses());
            }
            assertThat(Set.copyOf(byGroup.values())).hasSizeGreaterThan(1);
            assertThat(splits(connector, rows, true, SliceSplit.class))
                    .isNotEmpty()
                    .allSatisfy(plain -> assertThat(plain.getAddresses())
                            .isEqualTo(byGroup.get(plain.slice().fileId())));
            assertThat(splits(connector, changes, false, ChangeSplit.class))
                    .isNotEmpty()
                    .allSatisfy(change -> assertThat(change.getAddresses())
                            .isEqualTo(byGroup.get(change.change().anySlice().fileId())));
            assertThat(splits(connector, new Scan.RankingScan(Optional.empty(), ranking), false, SummarySplit.class))
                    .hasSizeGreaterThan(1)
                    .allSatisfy(share -> assertThat(share.slices())
                            .allSatisfy(slice -> assertThat(share.getAddresses())
                                    .containsExactly(
                                            byGroup.get(slice.slice().fileId()).getFirst())));
        } finally {
            connector.shutdown();
        }
    }

    @Test
    void groupsSpreadEvenlyAndANewWorkerTakesOnlyItsShare() {
        List<HostAddress> before = firstChoices();
        assertThat(HashMultiset.create(before).entrySet())
                .hasSize(20)
                .allSatisfy(share -> assertThat(share.getCount()).isBetween(400, 600));
        nodes.addNode(worker(20));
        List<HostAddress> after = firstChoices();
        assertThat(IntStream.range(0, before.size())
                        .filter(group -> !before.get(group).equals(after.get(group)))
                        .mapToObj(after::get))
                .hasSizeBetween(400, 600)
                .containsOnly(worker(20).getHostAndPort());
    }

    private List<HostAddress> firstChoices() {
        WorkerAffinity affinity = new WorkerAffinity(nodes);
        return IntStream.range(0, 10_000)
                .mapToObj(group -> affinity.of("2026/01/" + group).getFirst())
                .toList();
    }

    private static Node worker(int number) {
        return new InternalNode(
                "worker-" + number, URI.create("http://127.0.0.1:" + (9000 + number)), new NodeVersion("test"), false);
    }

    private static <T extends HudiSplit> List<T> splits(
            Connector connector, Scan scan, boolean readOptimized, Class<T> kind) {
        ConnectorSession session = TestingConnectorSession.builder()
                .setPropertyMetadata(connector.getSessionProperties())
                .setPropertyValues(Map.of("read_optimized", readOptimized))
                .build();
        ConnectorTransactionHandle transaction = connector.beginTransaction(IsolationLevel.READ_COMMITTED, true, true);
        HudiTableHandle table = (HudiTableHandle) connector
                .getMetadata(session, transaction)
                .getTableHandle(session, new SchemaTableName("lake", "trips"), Optional.empty(), Optional.empty());
        List<T> splits = new ArrayList<>();
        try (ConnectorSplitSource source = connector
                .getSplitManager()
                .getSplits(transaction, session, table.with(scan), Set.of(), Constraint.alwaysTrue())) {
            while (!source.isFinished()) {
                source.getNextBatch(1000, DynamicFilterSnapshot.EMPTY)
                        .join()
                        .forEach(split -> splits.add(kind.cast(split)));
            }
        }
        return splits;
    }
}
