/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.settings;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.units.Duration;
import io.hudinative.region.Region;
import io.hudinative.split.request.Index;
import io.trino.spi.connector.SchemaTableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestCentralConfiguration {
    private static final String GOOD = """
            {
              "warehouses": [
                {"primary": "east", "regions": {"west": "s3://west/lake", "east": "hdfs://nn/lake"}}
              ],
              "tables": [
                {"name": "rides.trips", "indexes": {"record_index": false},
                 "bucketOptions": {"hoodie.index.type": "BUCKET", "hoodie.bucket.index.num.buckets": 8}}
              ]
            }
            """;

    @TempDir
    private Path folder;

    @Test
    void readsWarehousesAndTables() throws IOException {
        CentralSettings settings = start(GOOD, Duration.ZERO).current();
        assertThat(settings.warehouses().getFirst().replicated().regions())
                .containsExactly(new Region("east", "hdfs://nn/lake"), new Region("west", "s3://west/lake"));
        CentralSettings.Table trips = settings.table(new SchemaTableName("rides", "trips"));
        assertThat(trips.allows(Index.RECORD_INDEX)).isFalse();
        assertThat(trips.allows(Index.COLUMN_STATS)).isTrue();
        assertThat(trips.bucketOptions()).containsEntry("hoodie.bucket.index.num.buckets", "8");
        assertThat(settings.table(new SchemaTableName("rides", "other")).allows(Index.RECORD_INDEX))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hudi.rides.trips",
                "rides.\\\"trips\\\"",
                "\\\"Hudi\\\" . \\\"Rides\\\" . trips ",
                "`rides`.`trips`"
            })
    void takesNamesAsSqlWritesThem(String name) throws IOException {
        assertThat(start(GOOD.replace("rides.trips", name), Duration.ZERO).current())
                .isEqualTo(start(GOOD, Duration.ZERO).current());
    }

    @Test
    void readsTheFileAsWindowsSavesIt() throws IOException {
        assertThat(start("\uFEFF" + GOOD.replace("\n", "\r\n"), Duration.ZERO).current())
                .isEqualTo(start(GOOD, Duration.ZERO).current());
    }

    @Test
    void readsTheShippedExample() {
        Path example = Path.of(System.getProperty("project.root"), "etc/examples/regions.json");
        assertThat(new CentralConfiguration("hudi", Optional.of(example), Duration.ZERO, true)
                        .current()
                        .warehouses())
                .hasSize(2);
    }

    @Test
    void anEditWaitsForTheRefreshPeriod() throws IOException {
        CentralConfiguration eager = start(GOOD, Duration.ZERO);
        CentralConfiguration patient = start(GOOD, Duration.valueOf("1h"));
        Files.writeString(file(), GOOD.replace("\"primary\": \"east\"", "\"primary\": \"west\""));
        assertThat(eager.current().warehouses().getFirst().primary()).isEqualTo("west");
        assertThat(patient.current().warehouses().getFirst().primary()).isEqualTo("east");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "primary": "east" | "primary": "south" | line 3: the primary south is not one of the regions
            "primary": "east" | "primary" "east"   | line 3: Unexpected character
            "primary": "east" | "main": "east"     | line 3:
            "west":           | "east":            | line 3: Duplicate field 'east'
            s3://west/lake    | west-lake          | line 3: 'west-lake' is not a URI
            "tables"          | "tabels"           | line 5: "tabels" is not one of the keys
            "indexes"         | "index"            | line 6: "index" is not one of the keys
            record_index      | recordindex        | recordindex is not one of the indexes
            false             | "off"              | line 6:
            BUCKET            | BUCKET.            | line 7: hoodie.index.type must be one of Hudi
            8                 | 0                  | line 7: hoodie.bucket.index.num.buckets must be a positive number
            """)
    void aBadEditKeepsTheLastGoodVersionAndLogsItsLineOnce(String text, String replacement, String reason)
            throws IOException {
        CentralConfiguration central = start(GOOD, Duration.ZERO);
        CentralSettings good = central.current();
        Files.writeString(file(), GOOD.replace(text, replacement));
        assertThat(logged(() -> assertThat(List.of(central.current(), central.current()))
                        .containsOnly(good)))
                .singleElement()
                .asString()
                .contains(file().toString(), reason, "The last good version stays in force");
    }

    @Test
    void anEmptiedOrDeletedFileKeepsTheLastGoodVersion() throws IOException {
        CentralConfiguration central = start(GOOD, Duration.ZERO);
        CentralSettings good = central.current();
        Files.writeString(file(), "");
        assertThat(central.current()).isEqualTo(good);
        Files.delete(file());
        assertThat(central.current()).isEqualTo(good);
        Files.writeString(file(), "{}");
        assertThat(central.current().warehouses()).isEmpty();
    }

    @Test
    void aBadFileStopsTheCoordinatorsStartButNotAWorkers() {
        assertTrinoExceptionThrownBy(() -> start("[]", Duration.ZERO))
                .hasErrorCode(CONFIGURATION_INVALID)
                .hasMessageContaining("line 1");
        assertThat(new CentralConfiguration("hudi", Optional.of(file()), Duration.ZERO, false).enabled())
                .isTrue();
    }

    private Path file() {
        return folder.resolve("central.json");
    }

    private CentralConfiguration start(String content, Duration refreshPeriod) throws IOException {
        return new CentralConfiguration("hudi", Optional.of(Files.writeString(file(), content)), refreshPeriod, true);
    }

    private static List<String> logged(Runnable action) {
        List<String> messages = new ArrayList<>();
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                messages.add(entry.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        Logger logger = Logger.getLogger(CentralConfiguration.class.getName());
        logger.addHandler(handler);
        try {
            action.run();
        } finally {
            logger.removeHandler(handler);
        }
        return messages;
    }
}
