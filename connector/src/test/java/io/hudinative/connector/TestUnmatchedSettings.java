/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

final class TestUnmatchedSettings {
    private final TestLake lake = TestLake.shared();

    @Test
    @Timeout(120)
    void eachEntryThatAppliesToNothingIsLogged() throws IOException, InterruptedException {
        for (String table : List.of("trips", "orders")) {
            TestTables.unpack(
                    "v9_mor_event_time", lake.root().resolve("central/sales.db").resolve(table));
        }
        Path file = Files.writeString(lake.root().resolve("unmatched.json"), """
                {"warehouses": [
                  {"primary": "east", "regions": {"east": "local:///central"}},
                  {"primary": "east", "regions": {"east": "local:///centrla"}}],
                 "tables": [
                  {"name": "unmatched.sales.trips", "indexes": {"files_index": false}},
                  {"name": "sales.orders", "bucketOptions": {"hoodie.bucket.index.num.bucket": 4, "hoodie.bucket.index.hash.field": "ID, idd"}},
                  {"name": "other.sales.trips"},
                  {"name": "sales.trisp"}]}
                """);
        BlockingQueue<String> warnings = new LinkedBlockingQueue<>();
        Handler handler = new StreamHandler() {
            @Override
            public synchronized void publish(LogRecord entry) {
                if (entry.getMessage().contains("catalog unmatched")) {
                    warnings.add(entry.getMessage());
                }
            }
        };
        Logger logger = Logger.getLogger(UnmatchedSettings.class.getName());
        logger.addHandler(handler);
        try {
            lake.addCatalog(
                    "unmatched",
                    Map.of("hudi.catalog.warehouse", "local:///central", "hudi.config-file", file.toString()));
            assertThat(lake.query("SELECT state FROM unmatched.sales.\"trips$indexes\" WHERE type = 'files_index'")
                            .getOnlyValue())
                    .isEqualTo("disabled");
            for (String expected : List.of(
                    "option hoodie.bucket.index.num.bucket of sales.orders",
                    "hash field idd",
                    "local:///centrla",
                    "'other.sales.trips'",
                    "'sales.trisp'")) {
                assertThat(warnings.take()).contains(expected);
            }
        } finally {
            logger.removeHandler(handler);
        }
    }
}
