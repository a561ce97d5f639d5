/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A statement begins first and commits last. Hudi orders schemas and index records by when their commits began. */
final class TestOverlappingWrites {
    private static final Warehouse SHOP = Warehouse.of("overlapping", Map.of());

    @Test
    void partitionKeepsTheRangesOfBoth() {
        SHOP.orders("ranges", "COPY_ON_WRITE");
        Overtaking.next(SHOP, () -> SHOP.run("INSERT INTO ranges VALUES (2, 2, 'quick', 'lima')"));
        SHOP.run("INSERT INTO ranges SELECT 1, overtaken(1), 'slow', 'lima'");
        assertThat(SHOP.with("partition_stats_enabled", "true").rows("SELECT id FROM ranges WHERE ts = 1"))
                .containsExactly("1");
        SHOP.isValid("ranges");
    }

    @Test
    void keyThatCameAndWentIsAConflict() {
        SHOP.orders("gone", "MERGE_ON_READ");
        Overtaking.next(
                SHOP,
                () -> SHOP.run("INSERT INTO gone VALUES (1, 2, 'quick', 'lima')", "DELETE FROM gone WHERE id = 1"));
        SHOP.refuses(
                "INSERT INTO gone SELECT 1, overtaken(1), 'slow', 'lima'",
                TRANSACTION_CONFLICT,
                "added and deleted one of");
        SHOP.holds("gone");

        Overtaking.next(
                SHOP,
                () -> SHOP.run("INSERT INTO gone VALUES (2, 2, 'quick', 'lima')", "DELETE FROM gone WHERE id = 2"));
        SHOP.run("INSERT INTO gone SELECT 3, overtaken(1), 'slow', 'oslo'");
        SHOP.holds("gone", "3 1 slow oslo");
    }

    @Test
    void newColumnsAreNotHiddenByALaterCommit() {
        SHOP.run("CREATE TABLE replaced %s AS SELECT 1 AS a".formatted(Warehouse.properties("")));
        Overtaking.next(SHOP, () -> SHOP.run("COMMENT ON COLUMN replaced.a IS 'later'"));
        SHOP.refuses(
                "CREATE OR REPLACE TABLE replaced %s AS SELECT 2 AS a, overtaken(3) AS b"
                        .formatted(Warehouse.properties("")),
                TRANSACTION_CONFLICT,
                "columns");
        SHOP.holds("replaced", "1");
    }

    @Test
    void noRollbackGoesToAStateThatNeverWas() {
        SHOP.orders("undone", "COPY_ON_WRITE");
        Overtaking.next(SHOP, () -> SHOP.run("INSERT INTO undone VALUES (2, 2, 'quick', 'oslo')"));
        SHOP.run("INSERT INTO undone SELECT 1, overtaken(1), 'slow', 'lima'");
        String slow = SHOP.value("SELECT _hoodie_commit_time FROM undone WHERE id = 1");
        SHOP.refuses(
                "ALTER TABLE undone EXECUTE rollback_to_instant('%s')".formatted(slow),
                INVALID_PROCEDURE_ARGUMENT,
                "overlapped");
        SHOP.holds("undone", "1 1 slow lima", "2 2 quick oslo");
    }

    @Test
    void upsertDoesNotLoseToARowThatIsTruncatedMeanwhile() {
        SHOP.run("INSERT INTO %s VALUES (1, 5, 'old', 'oslo')".formatted(SHOP.orders("emptied", "COPY_ON_WRITE")));
        Overtaking.next(SHOP, () -> SHOP.run("TRUNCATE TABLE emptied"));
        SHOP.refuses(
                "INSERT INTO emptied VALUES (overtaken(1), 1, 'new', 'oslo'), (2, 1, 'new', 'lima')",
                TRANSACTION_CONFLICT,
                "replaced all");
        SHOP.holds("emptied");
    }
}
