/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.testing.TestTables;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestDirectoryCatalog {
    private static final TestLake LAKE = TestLake.shared();
    private static final Path WAREHOUSE = LAKE.root().resolve("folders");
    private static final String SOURCE = "v8_mor_no_metadata";
    private static final long ROWS = 62;

    @BeforeAll
    static void createWarehouse() throws IOException {
        for (String table : List.of(
                "plain/trips",
                "plain/with space",
                "plain/.hidden",
                "plain/deeper/trips",
                "Mixed/CamelCase",
                "mending/whole",
                "mending/bad_properties",
                "mending/too_new")) {
            TestTables.unpack(SOURCE, WAREHOUSE.resolve(table));
        }
        Files.writeString(WAREHOUSE.resolve("plain/notes.txt"), "not a table");
        Files.createDirectories(WAREHOUSE.resolve(".trash"));
        Files.writeString(WAREHOUSE.resolve("mending/bad_properties").resolve(TableProperties.PATH), "nonsense");
        Files.writeString(
                WAREHOUSE.resolve("mending/too_new").resolve(TableProperties.PATH),
                "\nhoodie.table.version=99",
                StandardOpenOption.APPEND);
        LAKE.addCatalog("folders", Map.of("hudi.catalog.warehouse", "local:///folders/"));
    }

    @Test
    void listsFoldersThatHoldATable() {
        assertThat(column("SHOW SCHEMAS FROM folders"))
                .contains("plain", "mixed", "mending")
                .doesNotContain(".trash");
        assertThat(column("SHOW TABLES FROM folders.plain")).containsExactlyInAnyOrder("trips", "with space");
        assertThat(count("plain.\"with space\"")).isEqualTo(ROWS);
    }

    @Test
    void findsMixedCaseFoldersByTheirLowerCaseNames() {
        assertThat(column("SHOW TABLES FROM folders.mixed")).containsExactly("camelcase");
        assertThat(count("mixed.camelcase")).isEqualTo(ROWS);
    }

    @Test
    void foldersThatDifferOnlyInCaseAreAmbiguous() {
        TestTables.unpack(SOURCE, WAREHOUSE.resolve("twins/Trips"));
        assumeFalse(Files.exists(WAREHOUSE.resolve("twins/TRIPS")), "the file system ignores case");
        TestTables.unpack(SOURCE, WAREHOUSE.resolve("twins/TRIPS"));

        assertTrinoExceptionThrownBy(() -> count("twins.trips"))
                .hasErrorCode(StandardErrorCode.AMBIGUOUS_NAME)
                .hasMessageContainingAll("twins/Trips", "twins/TRIPS");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "plain.absent",
                "absent.trips",
                "plain.\"notes.txt\"",
                "plain.deeper",
                "plain.\".hidden\"",
                "plain.\"deeper/trips\"",
                "\"plain/deeper\".trips",
                "mending.\"../plain/trips\"",
                "plain.\"trips/\"",
                "\"..\".folders"
            })
    void nameThatIsNoTablesFolderIsNotFound(String name) {
        assertTrinoExceptionThrownBy(() -> count(name))
                .hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND, StandardErrorCode.SCHEMA_NOT_FOUND);
    }

    @Test
    void tableShowsAsSoonAsItExists() {
        assertThat(column("SHOW SCHEMAS FROM folders")).doesNotContain("later");

        TestTables.unpack(SOURCE, WAREHOUSE.resolve("later/trips"));

        assertThat(column("SHOW TABLES FROM folders.later")).containsExactly("trips");
        assertThat(count("later.trips")).isEqualTo(ROWS);
    }

    @Test
    void brokenTablesFailAloneAndNotTheListings() {
        assertThat(column("SHOW TABLES FROM folders.mending"))
                .containsExactlyInAnyOrder("whole", "bad_properties", "too_new");
        assertThat(
                        column(
                                "SELECT DISTINCT table_name FROM folders.information_schema.columns WHERE table_schema = 'mending'"))
                .containsExactly("whole");
        assertThat(
                        column(
                                "SELECT DISTINCT table_name FROM system.jdbc.columns WHERE table_cat = 'folders' AND table_schem = 'mending'"))
                .containsExactly("whole");
        assertThat(
                        column(
                                "SELECT table_name FROM system.metadata.table_comments WHERE catalog_name = 'folders' AND schema_name = 'mending'"))
                .contains("whole");
        assertTrinoExceptionThrownBy(() -> count("mending.bad_properties"))
                .hasErrorCode(HUDI_BAD_DATA)
                .hasMessageContaining("hoodie.properties");
        assertTrinoExceptionThrownBy(() -> count("mending.too_new"))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContaining("version 99");
    }

    private static long count(String table) {
        return (long) LAKE.query("SELECT count(*) FROM folders." + table).getOnlyValue();
    }

    private static List<String> column(String sql) {
        return LAKE.query(sql).getOnlyColumn().map(String.class::cast).toList();
    }
}
