/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged plugin, with Trino's Glue client and the AWS SDK, against a mock of Glue. */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
final class TestGlue {
    @TempDir
    private static Path lake;

    @AutoClose
    private static GlueMock glue;

    @AutoClose
    private static TrinoServer server;

    @AutoClose
    private static Sql sql;

    private static RecordedTable trips;

    @BeforeAll
    static void start() throws IOException, InterruptedException, SQLException {
        trips = RecordedTable.unpack("v9_mor_trips", lake);
        glue = new GlueMock();
        glue.put(entry("trips_ro", "org.apache.hudi.hadoop.HoodieParquetInputFormat", true));
        glue.put(entry("trips_rt", "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat", false));
        glue.put(entry("plain", "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat", false));
        server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withCatalog(
                        "glue",
                        glue.catalog()
                                .with("hudi.register-table-procedure.enabled", "true")
                                .withWrites())
                .start();
        sql = new Sql(server.connect("glue"));
    }

    /**
     * Returns a Glue entry with one data column and no partitions, since the connector must get the rest from the
     * table.
     */
    private static JsonNode entry(String name, String inputFormat, boolean readOptimized) throws IOException {
        return new ObjectMapper().readTree("""
                {
                  "Name": "%1$s",
                  "TableType": "EXTERNAL_TABLE",
                  "Parameters": {"EXTERNAL": "TRUE"},
                  "PartitionKeys": [{"Name": "city", "Type": "string"}],
                  "StorageDescriptor": {
                    "Columns": [{"Name": "uuid", "Type": "string", "Comment": "The key"}],
                    "Location": "%2$s",
                    "InputFormat": "%3$s",
                    "OutputFormat": "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
                    "SerdeInfo": {
                      "SerializationLibrary": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
                      "Parameters": {"hoodie.query.as.ro.table": "%4$s", "path": "%2$s"}
                    }
                  }
                }
                """.formatted(name, trips.location(), inputFormat, readOptimized));
    }

    @Test
    void listsSchemasTablesAndColumns() throws SQLException {
        assertThat(sql.firstColumn("SHOW SCHEMAS")).containsExactly("information_schema", GlueMock.DATABASE);
        assertThat(sql.firstColumn("SHOW TABLES FROM lake")).containsExactly("plain", "trips_ro", "trips_rt");
        assertThat(
                        sql.firstColumn(
                                "SELECT table_name FROM information_schema.columns WHERE table_schema = 'lake' AND column_name = 'fare'"))
                .containsExactlyInAnyOrder("trips_ro", "trips_rt");
        assertThat(sql.rows("DESCRIBE lake.trips_rt")).contains(List.of("uuid", "varchar", "", "The key"));
    }

    @Test
    void readsBothViews() throws SQLException {
        trips.assertReadAs(sql.connection(), "lake.trips_ro", "read_optimized");
        trips.assertReadAs(sql.connection(), "lake.trips_rt", "snapshot");
    }

    @Test
    void namesWhatItCannotRead() {
        assertThatThrownBy(() -> sql.rows("TABLE lake.plain")).hasMessageContaining("Not a Hudi table: lake.plain");
        assertThatThrownBy(() -> sql.rows("TABLE lake.absent"))
                .hasMessageContaining("Table 'glue.lake.absent' does not exist");
    }

    @Test
    void registersAndUnregisters() throws SQLException {
        sql.execute("CALL system.register_table('lake', 'registered', '%s')".formatted(trips.location()));
        assertThat(glue.table("registered").orElseThrow().path("TableType").asText())
                .isEqualTo("EXTERNAL_TABLE");
        trips.assertReadAs(sql.connection(), "lake.registered", "snapshot");

        sql.execute("CALL system.unregister_table('lake', 'registered')");
        assertThat(glue.table("registered")).isEmpty();
        trips.assertReadAs(sql.connection(), "lake.trips_rt", "snapshot");
    }

    @Test
    void definesAndWritesATable() throws SQLException {
        String create =
                "CREATE OR REPLACE TABLE lake.written COMMENT 'All' WITH (location = '%s', partitioned_by = ARRAY['city']) AS "
                        .formatted(lake.resolve("written").toUri());
        sql.execute(create + "SELECT 1 id, 'oslo' city");
        sql.execute(create + "SELECT 'a' note, 2 id, 'lima' city");
        sql.execute("ALTER TABLE lake.written DROP COLUMN note");
        sql.execute("ALTER TABLE lake.written ADD COLUMN amount bigint COMMENT 'In cents'");
        sql.execute("COMMENT ON TABLE lake.written IS 'Some'");
        sql.execute("ALTER TABLE lake.written RENAME TO renamed");
        sql.execute("INSERT INTO lake.renamed VALUES (3, 'pune', 5)");

        assertThat(sql.firstColumn("SELECT id FROM lake.renamed")).containsExactlyInAnyOrder("2", "3");
        assertThat(sql.firstColumn("SHOW CREATE TABLE lake.renamed").getFirst()).contains("In cents", "Some");
        assertThat(glue.table("renamed")
                        .orElseThrow()
                        .at("/StorageDescriptor/Columns")
                        .findValuesAsText("Name"))
                .endsWith("id", "amount");
        sql.execute("DROP TABLE lake.renamed");
        assertThat(sql.firstColumn("SHOW TABLES FROM lake")).doesNotContain("written", "renamed");
    }
}
