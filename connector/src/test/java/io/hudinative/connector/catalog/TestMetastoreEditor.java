/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.trino.testing.TestingConnectorSession.SESSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.filesystem.Location;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.Table;
import io.trino.spi.connector.SchemaTableName;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** An entry gets other partition columns only by being dropped and created, and the metastore may fail in between. */
final class TestMetastoreEditor {
    private static final String SCHEMA = """
            {"type": "record", "name": "t", "fields": [{"name": "a", "type": "int"}, {"name": "b", "type": "int"}]}""";

    @Test
    void failedReplaceLeavesTheOldEntry() {
        AtomicReference<Table> stored = new AtomicReference<>();
        assertThatThrownBy(() -> editor(stored, 1).record(SESSION, entry("b"), true))
                .hasMessage("Connection reset");
        assertThat(stored).hasValue(MetastoreEntries.of(entry("a"), "owner"));
    }

    @Test
    void lostEntryIsReportedWithItsFolder() {
        assertThatThrownBy(() -> editor(new AtomicReference<>(), 2).record(SESSION, entry("b"), true))
                .hasMessageContaining("register_table with local:///by_a");
    }

    /** Returns an editor of a metastore that has one table, and that fails its first attempts to create one. */
    private static MetastoreEditor editor(AtomicReference<Table> stored, int failures) {
        stored.set(MetastoreEntries.of(entry("a"), "owner"));
        AtomicInteger attempts = new AtomicInteger();
        return new MetastoreEditor(HiveMetastoreFactory.ofInstance(
                Reflection.newProxy(HiveMetastore.class, (_, method, arguments) -> {
                    switch (method.getName()) {
                        case "dropTable" -> stored.set(null);
                        case "createTable" -> {
                            if (attempts.getAndIncrement() < failures) {
                                throw new IllegalStateException("Connection reset");
                            }
                            stored.set((Table) arguments[0]);
                        }
                        default -> assertThat(method.getName()).isEqualTo("getTable");
                    }
                    return Optional.ofNullable(stored.get())
                            .filter(_ -> arguments.length < 2 || arguments[1].equals("t"));
                }),
                false));
    }

    private static CatalogEditor.Entry entry(String partitionColumn) {
        return new CatalogEditor.Entry(
                new SchemaTableName("shop", "t"),
                Location.of("local:///by_" + partitionColumn),
                false,
                TableDefinition.of(
                        new TableProperties(Map.of("hoodie.table.partition.fields", partitionColumn)),
                        SchemaResolver.ofAvro(SCHEMA)),
                Optional.empty(),
                Map.of(),
                true);
    }
}
