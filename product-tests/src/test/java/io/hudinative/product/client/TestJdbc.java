/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.product.server.SampleLakeServer;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expected values are what Spark read from the sample lake, or follow from tools/scenarios/sample. */
@ExtendWith(SampleLakeServer.class)
final class TestJdbc {
    private static final String ALL_TRIPS =
            "SELECT trip_id, started_at, rider, driver_id, distance_km, fare, tip, status, updated_at, city FROM trips";

    private Connection connection;

    @BeforeEach
    void connect(TrinoServer server) throws SQLException {
        connection = server.connect("hudi");
        connection.setSchema("rides");
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
    }

    @Test
    void mergedRowsEqualSparks() throws IOException, SQLException {
        assertThat(query(ALL_TRIPS)).hasSize(1960).containsExactlyInAnyOrderElementsOf(sparkRows("trips"));
    }

    @Test
    void copyOnWriteRowsEqualSparks() throws IOException, SQLException {
        assertThat(query("SELECT driver_id, call_sign, vehicle.kind, vehicle.seats, rating, joined_on FROM drivers"))
                .hasSize(40)
                .containsExactlyInAnyOrderElementsOf(sparkRows("drivers"));
    }

    @Test
    void readOptimizedViewIgnoresLogs() throws SQLException {
        String sql = "SELECT count(*), count(tip), count(DISTINCT status) FROM trips";
        execute("SET SESSION hudi.read_optimized = true");
        assertThat(query(sql)).containsExactly(List.of("2000", "0", "1"));
        execute("RESET SESSION hudi.read_optimized");
        assertThat(query(sql)).containsExactly(List.of("1960", "627", "3"));
    }

    @Test
    void laterEventBeatsLaterCommit() throws SQLException {
        // All three got a toll last, but a tip and a refund had happened after it.
        assertThat(
                        query(
                                "SELECT trip_id, status, fare, tip FROM trips WHERE trip_id IN ('trip-0010', 'trip-0030', 'trip-0050') ORDER BY 1"))
                .containsExactly(
                        List.of("trip-0010", "adjusted", "36.16", Rows.NULL),
                        List.of("trip-0030", "completed", "22.32", "4.46"),
                        List.of("trip-0050", "refunded", "0.00", Rows.NULL));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void preparedLookupFindsLiveKeysOnly(boolean recordIndex) throws SQLException {
        execute("SET SESSION hudi.record_index_enabled = " + recordIndex);
        try (PreparedStatement lookup =
                connection.prepareStatement("SELECT tip, updated_at, driver_id FROM trips WHERE trip_id = ?")) {
            lookup.setString(1, "trip-0042");
            try (ResultSet row = lookup.executeQuery()) {
                assertThat(row.next()).isTrue();
                assertThat(row.getBigDecimal("tip")).isEqualTo(new BigDecimal("4.21"));
                assertThat(row.getTimestamp("updated_at").toInstant()).isEqualTo("2025-03-03T05:30:00Z");
                assertThat(row.getInt("driver_id")).isEqualTo(29);
                assertThat(row.next()).isFalse();
            }
            for (String deletedOrAbsent : List.of("trip-0049", "trip-9999")) {
                lookup.setString(1, deletedOrAbsent);
                try (ResultSet row = lookup.executeQuery()) {
                    assertThat(row.next()).as(deletedOrAbsent).isFalse();
                }
            }
        }
    }

    @Test
    void filterFindsValuesThatOnlyLogsHold() throws IOException, SQLException {
        assertThat(query(ALL_TRIPS + " WHERE fare = 0 AND city = 'chennai'"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(sparkRows("trips").stream()
                        .filter(row -> row.contains("refunded") && row.contains("chennai"))
                        .toList());
    }

    @Test
    void filterRevivesNoReplacedValue() throws SQLException {
        assertThat(query("SELECT count(*) FROM trips WHERE status = 'completed'"))
                .containsExactly(List.of("1777"));
    }

    @Test
    void joinsBothTableTypes() throws SQLException {
        assertThat(
                        query(
                                "SELECT call_sign, vehicle.kind, tip FROM trips JOIN drivers USING (driver_id) WHERE trip_id = 'trip-0042'"))
                .containsExactly(List.of("driver-29", "hatchback", "4.21"));
    }

    @Test
    void cachesDoNotChangeRows() throws IOException, SQLException {
        List<List<String>> expected = sparkRows("trips");
        execute("CALL hudi.system.flush_caches()");
        assertThat(query(ALL_TRIPS)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(query(ALL_TRIPS)).containsExactlyInAnyOrderElementsOf(expected);
        execute("SET SESSION hudi.merge_cache_enabled = false");
        assertThat(query(ALL_TRIPS)).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void metadataDescribesTables() throws SQLException {
        assertThat(query("SHOW TABLES")).containsExactly(List.of("drivers"), List.of("trips"));
        List<String> columns = new ArrayList<>();
        try (ResultSet result = connection.getMetaData().getColumns("hudi", "rides", "trips", null)) {
            while (result.next()) {
                columns.add(result.getString("COLUMN_NAME") + " " + result.getString("TYPE_NAME"));
            }
        }
        assertThat(columns)
                .containsExactly(
                        "_hoodie_commit_time varchar",
                        "_hoodie_commit_seqno varchar",
                        "_hoodie_record_key varchar",
                        "_hoodie_partition_path varchar",
                        "_hoodie_file_name varchar",
                        "trip_id varchar",
                        "started_at timestamp(6) with time zone",
                        "rider varchar",
                        "driver_id integer",
                        "distance_km double",
                        "fare decimal(8,2)",
                        "tip decimal(8,2)",
                        "status varchar",
                        "updated_at timestamp(6) with time zone",
                        "city varchar");
    }

    @Test
    void writesAreRefused() {
        assertThatThrownBy(() -> execute("INSERT INTO drivers (driver_id) VALUES 41"))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining("does not support");
    }

    @Test
    void exampleCatalogsLoad() throws SQLException {
        assertThat(query("SELECT catalog_name FROM system.metadata.catalogs WHERE connector_name = 'hudi_native'"))
                .contains(List.of("as_shipped"), List.of("s3_directory"));
    }

    private List<List<String>> query(String sql) throws SQLException {
        return Rows.query(connection, sql).values();
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static List<List<String>> sparkRows(String table) throws IOException {
        return Rows.recordedBySpark(Project.SAMPLE_LAKE.resolve("rides").resolve(table), "rows")
                .values();
    }
}
