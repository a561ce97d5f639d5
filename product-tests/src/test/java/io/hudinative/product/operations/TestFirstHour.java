/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to find a table, and what a new user is told when the setup is wrong. */
@ExtendWith(OperationsLake.Shared.class)
final class TestFirstHour {
    private static final String TABLE = "v9_mor_emptied_partition";

    @Test
    void tablesAreFoundInHiveFoldersBelowTheWarehouseAndBehindLinks(OperationsLake lake) throws Exception {
        lake.unpack(TABLE, "main/Sales.db/orders");
        lake.unpack(TABLE, "main/loose");
        Files.createSymbolicLink(
                lake.root().resolve("main/lake/linked"), lake.unpack("v8_mor_no_metadata", "outside/schema/real"));
        Files.createSymbolicLink(
                lake.root().resolve("main/linked_schema"), lake.root().resolve("outside/schema"));

        assertThat(lake.column("hudi", "SHOW SCHEMAS"))
                .contains("sales", "default", "linked_schema")
                .doesNotContain("loose", "sales.db");
        assertThat(lake.column("hudi", "SHOW TABLES FROM sales")).containsExactly("orders");
        assertThatThrownBy(() -> lake.query("hudi", "TABLE \"sales.db\".orders"))
                .hasMessageContaining("are in the schema 'sales'");
        assertThat(lake.column("hudi", "SHOW TABLES FROM default")).containsExactly("loose");
        assertThat(lake.column("hudi", "SHOW TABLES")).contains("linked");
        for (String name : List.of("sales.orders", "default.loose")) {
            assertThat(lake.value("hudi", "SELECT count(*) FROM " + name)).isEqualTo("20");
        }
        List<List<String>> rows = lake.query("hudi", "TABLE " + lake.table("v8_mor_no_metadata"));
        assertThat(lake.query("hudi", "TABLE linked")).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(lake.query("hudi", "TABLE linked_schema.real")).containsExactlyInAnyOrderElementsOf(rows);
    }

    @Test
    void readTableReadsOnlyBelowTheAllowedLocations(OperationsLake lake) throws Exception {
        lake.unpack(TABLE, "elsewhere/deep/Down");
        String sql = "SELECT count(*) FROM TABLE(system.read_table(location => '%s')) WHERE site = 'east'";
        assertThat(lake.value("options", sql.formatted(" LOCAL:///elsewhere/deep/Down/ ")))
                .isEqualTo("10");
        assertThatThrownBy(() -> lake.query("hudi", sql.formatted("local:///elsewhere/deep/Down")))
                .hasMessageContaining("hudi.read-table.allowed-locations");
        assertThatThrownBy(() ->
                        lake.query("options", sql.formatted("local:///elsewhere/../main/lake/" + lake.table(TABLE))))
                .hasMessageContaining("hudi.read-table.allowed-locations");
        assertThatThrownBy(() -> lake.query("options", sql.formatted("local:///elsewhere/deep")))
                .hasMessageContaining("There is no Hudi table at");
        assertThatThrownBy(() -> lake.query("options", sql.formatted("no place")))
                .hasMessageContaining("is not a URI");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            absent   | local:///absent does not exist | hudi.catalog.warehouse
            bare     | holds no Hudi table            | hudi.catalog.warehouse
            disabled | No file system                 | fs.s3.enabled=true
            denied   | Access was denied              | the right to list and read
            """)
    void wrongSetupNamesItsCauseAndItsFix(String catalog, String cause, String fix, OperationsLake lake) {
        assertThatThrownBy(() -> lake.query(catalog, "TABLE trips")).hasMessageContainingAll(cause, fix);
        assertThatThrownBy(() -> lake.query(catalog, "SHOW TABLES")).hasMessageContainingAll(cause, fix);
    }

    @Test
    void whatMustNotFailIsLogged(OperationsLake lake) throws Exception {
        assertThat(lake.column("absent", "SHOW SCHEMAS")).containsExactly("information_schema");
        lake.awaitLog("local:///absent does not exist");
        lake.awaitLog("hudi.cache.max-size of catalog absent is 1TB", "raise -Xmx");
    }

    @Test
    void namesThatDifferOnlyInCaseAreToldApartOrRefused(OperationsLake lake) throws Exception {
        for (String folder : List.of("Twin", "TWIN", "pair", "Pair")) {
            lake.unpack(TABLE, "main/cases/" + folder);
        }
        assertThat(lake.column("hudi", "SHOW TABLES FROM cases")).containsExactly("pair", "twin");
        assertThatThrownBy(() -> lake.query("hudi", "TABLE cases.twin"))
                .hasMessageContainingAll("cases/TWIN", "cases/Twin", "Rename all but one");
        assertThat(lake.value("hudi", "SELECT max(\"$path\") FROM cases.pair")).contains("/pair/");
        lake.awaitLog("cases/Pair", "cases/pair", "Rename all but one");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v8_mor_timestamp_keygen", "v6_cow_time_string", "v9_mor_time_timestamp"})
    void partitionsUnderATimestampKeyGeneratorHaveValuesThatFindRows(String name, OperationsLake lake)
            throws Exception {
        String table = lake.table(name);
        for (String catalog : List.of("hudi", "zoneless")) {
            assertThat(lake.column(catalog, "SELECT created FROM \"%s$partitions\"".formatted(table)))
                    .isSubsetOf(lake.column(catalog, "SELECT created FROM " + table))
                    .doesNotHaveDuplicates()
                    .hasSameSizeAs(
                            lake.column(catalog, "SELECT DISTINCT partition_path FROM \"%s$files\"".formatted(table)));
            assertThat(lake.query(
                            catalog,
                            "SELECT * FROM %1$s WHERE created = (SELECT max(created) FROM \"%1$s$partitions\")"
                                    .formatted(table)))
                    .isNotEmpty();
        }
    }
}
