/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.writer.TpchWriter;
import io.trino.testing.BaseConnectorSmokeTest;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingConnectorBehavior;
import io.trino.tpch.TpchTable;
import org.junit.jupiter.api.Test;

/** Trino's own expectations of a read-only catalog, on a coordinator and two workers. */
final class TestHudiConnectorSmokeTest extends BaseConnectorSmokeTest {
    @Override
    protected QueryRunner createQueryRunner() throws Exception {
        TestLake lake = TestLake.shared();
        for (TpchTable<?> table : REQUIRED_TPCH_TABLES) {
            TpchWriter.write(table, lake.folder(table.getTableName()));
        }
        return lake.startCluster(2);
    }

    @Override
    protected boolean hasBehavior(TestingConnectorBehavior behavior) {
        return switch (behavior) {
            case SUPPORTS_CREATE_MATERIALIZED_VIEW,
                    SUPPORTS_CREATE_SCHEMA,
                    SUPPORTS_CREATE_TABLE,
                    SUPPORTS_CREATE_VIEW,
                    SUPPORTS_DELETE,
                    SUPPORTS_INSERT,
                    SUPPORTS_MERGE,
                    SUPPORTS_RENAME_TABLE,
                    SUPPORTS_TRUNCATE,
                    SUPPORTS_UPDATE -> false;
            default -> super.hasBehavior(behavior);
        };
    }

    /** Trino's tests expect its own refusal of a write. Ours says how to allow it, unless no catalog can do it. */
    @Override
    protected void assertQueryFails(String sql, String message) {
        super.assertQueryFails(
                sql,
                message.startsWith("This connector does not support") && !message.endsWith("renaming schemas")
                        ? "This catalog does not support .*, as it is read-only\\. To allow writes, set hudi\\.writes\\.enabled=true"
                        : message);
    }

    /** Hudi's meta columns are visible, as in Spark. */
    @Test
    @Override
    public void testSelectInformationSchemaColumns() {
        assertQuery(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = 'lake' AND table_name = 'region'",
                """
                VALUES '_hoodie_commit_time', '_hoodie_commit_seqno', '_hoodie_record_key', '_hoodie_partition_path',
                    '_hoodie_file_name', 'regionkey', 'name', 'comment'""");
    }

    @Test
    @Override
    public void testShowCreateTable() {
        assertThat((String) computeScalar("SHOW CREATE TABLE region"))
                .startsWith("""
                CREATE TABLE hudi.lake.region (
                   _hoodie_commit_time varchar,
                   _hoodie_commit_seqno varchar,
                   _hoodie_record_key varchar,
                   _hoodie_partition_path varchar,
                   _hoodie_file_name varchar,
                   regionkey bigint,
                   name varchar,
                   comment varchar
                )
                WITH (
                """)
                .contains("location = 'local:///warehouse/lake/region'");
    }
}
