/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static java.lang.Math.toIntExact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.hudinative.connector.HudiConnectorFactory;
import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.testing.TestingConnectorContext;
import io.trino.testing.TestingConnectorSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestHudiPageSource {
    private final AtomicLong reported = new AtomicLong();
    private final AtomicLong peak = new AtomicLong();

    private Connector connector;

    @AfterEach
    void shutdown() {
        connector.shutdown();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void reportsMemoryAndReleasesItAtTheEnd(boolean mergeCache) throws IOException {
        Path table = UnpackedTables.folder("v9_mor_many_pages");
        try (ConnectorPageSource source = open(table, mergeCache)) {
            assertThat(drain(source)).isEqualTo(3862);

            assertThat(peak.get()).isGreaterThan(slice(table).logBytes());
            assertThat(reported).hasValue(0);
            assertThat(source.getCompletedBytes()).isGreaterThan(slice(table).logBytes());
        }
    }

    @Test
    void releasesMemoryWhenClosedEarly() throws IOException {
        try (ConnectorPageSource source = open(UnpackedTables.folder("v9_mor_many_pages"), false)) {
            while (source.getNextSourcePage() == null) {
                source.isBlocked().join();
            }
            assertThat(reported).hasPositiveValue();
        }
        assertThat(reported).hasValue(0);
    }

    @Test
    void releasesMemoryAfterAFailure(@TempDir Path folder) throws IOException {
        Path table = TestTables.unpack("v9_mor_many_pages", folder.resolve("table"));
        StoredFile log = slice(table).files().getLast();
        Files.write(table.resolve(log.path()), new byte[toIntExact(log.length())]);

        try (ConnectorPageSource source = open(table, false)) {
            assertThatThrownBy(() -> drain(source)).matches(HUDI_BAD_DATA::matches);
        }
        assertThat(reported).hasValue(0);
    }

    private static int drain(ConnectorPageSource source) {
        int rows = 0;
        while (!source.isFinished()) {
            SourcePage page = source.getNextSourcePage();
            rows += page == null ? 0 : page.getPage().getPositionCount();
        }
        return rows;
    }

    private static FileSlice slice(Path table) {
        return Iterables.getOnlyElement(UnpackedTables.slices(TestTables.latest(TestTables.access(table))));
    }

    private ConnectorPageSource open(Path table, boolean mergeCache) {
        Path schema = table.getParent();
        connector = new HudiConnectorFactory()
                .create(
                        "page_source",
                        Map.of(
                                "fs.local.enabled",
                                "true",
                                "local.location",
                                schema.getParent().toString(),
                                "hudi.catalog.type",
                                "directory",
                                "hudi.catalog.warehouse",
                                "local:///"),
                        new TestingConnectorContext());
        ConnectorSession session = TestingConnectorSession.builder()
                .setPropertyMetadata(connector.getSessionProperties())
                .setPropertyValues(Map.of("merge_cache_enabled", mergeCache))
                .build();
        ConnectorTransactionHandle transaction = connector.beginTransaction(IsolationLevel.READ_COMMITTED, true, true);
        ConnectorMetadata metadata = connector.getMetadata(session, transaction);
        ConnectorTableHandle handle = metadata.getTableHandle(
                session,
                new SchemaTableName(
                        schema.getFileName().toString(), table.getFileName().toString()),
                Optional.empty(),
                Optional.empty());
        return connector
                .getPageSourceProvider()
                .createPageSource(
                        transaction,
                        session,
                        new SliceSplit(
                                slice(table),
                                List.of(),
                                SlicePart.WHOLE,
                                Optional.empty(),
                                Optional.empty(),
                                Optional.empty(),
                                1,
                                List.of()),
                        handle,
                        Optional.empty(),
                        List.copyOf(metadata.getColumnHandles(session, handle).values()),
                        DynamicFilter.EMPTY,
                        bytes -> {
                            reported.set(bytes);
                            peak.accumulateAndGet(bytes, Math::max);
                        });
    }
}
