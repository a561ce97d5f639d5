/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.timeline.CommitMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipelines with checkpoints, materialized views, and the statements of dbt. */
final class TestDerivedTables {
    private static final Warehouse SHOP = Warehouse.of("derived", Map.of());
    private static final String[] SHORT_HISTORY = {
        "('hoodie.keep.min.commits', '3')",
        "('hoodie.keep.max.commits', '4')",
        "('hoodie.clean.commits.retained', '1')",
        "('hoodie.metadata.compact.max.delta.commits', '2')"
    };

    static String step(String source, String consumer) {
        return """
                MERGE INTO %2$s t USING (
                    SELECT city, sum(if(_change_type IN ('insert', 'update_postimage'), ts, -ts)) AS change
                    FROM TABLE(system.table_changes(schema_name => 'shop', table_name => '%1$s', consumer => 'shop.%2$s')) GROUP BY city) s ON t.city = s.city
                WHEN MATCHED THEN UPDATE SET total = t.total + s.change WHEN NOT MATCHED THEN INSERT VALUES (s.city, s.change)""".formatted(source, consumer);
    }

    private static String totals(String name, String... options) {
        SHOP.run("CREATE TABLE %s (city varchar, total bigint) %s"
                .formatted(name, Warehouse.properties("primary_key = ARRAY['city']", options)));
        return name;
    }

    @Test
    void checkpointGoesBackWithItsTableAndRefusesAnUndoneSource() {
        String step = step(SHOP.orders("source", "MERGE_ON_READ"), totals("sums"));
        SHOP.run(step, "INSERT INTO source VALUES (1, 10, 'a', 'oslo')", step, step);
        String source = SHOP.lastCommit("source");
        String consumer = SHOP.lastCommit("sums");
        SHOP.run(
                "INSERT INTO source VALUES (1, 15, 'a', 'oslo'), (2, 1, 'b', 'lima')",
                step,
                "ALTER TABLE sums EXECUTE rollback_to_instant('%s')".formatted(consumer),
                step);
        SHOP.holds("sums", "oslo 15", "lima 1");

        SHOP.run("ALTER TABLE source EXECUTE rollback_to_instant('%s')".formatted(source));
        SHOP.refuses(step, HUDI_INSTANT_UNAVAILABLE, "run TRUNCATE TABLE shop.sums");
        SHOP.run("TRUNCATE TABLE sums", step, "ALTER TABLE source RENAME TO renamed", step("renamed", "sums"));
        SHOP.holds("sums", "oslo 10");
        SHOP.refuses(
                step("renamed", "sums").replace("shop.sums", "shop." + totals("other")),
                INVALID_FUNCTION_ARGUMENT,
                "but writes to shop.sums");
        SHOP.refuses(step("renamed", "sums").replace("shop.sums", "shop.typo"), NOT_FOUND, "typo");
    }

    @Test
    void firstRunLoadsASnapshotAndTheCheckpointOutlivesArchival() {
        String step = step(SHOP.orders("aged", "COPY_ON_WRITE", SHORT_HISTORY), totals("aged_sums", SHORT_HISTORY));
        IntStream.rangeClosed(1, 8)
                .forEach(id -> SHOP.run("INSERT INTO aged VALUES (%1$s, %1$s, 'a', 'oslo')".formatted(id)));
        SHOP.refuses(
                "SELECT * FROM TABLE(system.table_changes('shop', 'aged', '0'))", HUDI_INSTANT_UNAVAILABLE, "archived");
        SHOP.run(step);
        // A change of columns, like a commit of Spark's, does not repeat the checkpoint.
        IntStream.range(0, 8)
                .forEach(round -> SHOP.run(
                        "COMMENT ON COLUMN aged_sums.total IS 'round %s'".formatted(round),
                        "ALTER TABLE aged_sums EXECUTE clean"));
        assertThat(SHOP.snapshot("aged_sums").commits())
                .noneMatch(commit -> commit.metadata().extraMetadata().containsKey(CommitMetadata.CHECKPOINTS));
        SHOP.run("DELETE FROM aged WHERE id = 8", step);
        SHOP.holds("aged_sums", "oslo 28");
    }

    /** Archival goes by when a commit began, so it can take a long run before the writes that it has outlasted. */
    @Test
    void checkpointOfALongRunOutranksThoseThatShorterWritesRepeat() {
        String step = step(SHOP.orders("slow", "COPY_ON_WRITE"), totals("slow_sums", SHORT_HISTORY));
        SHOP.run("INSERT INTO slow VALUES (1, 5, 'a', 'oslo')", step, "INSERT INTO slow VALUES (2, 7, 'b', 'oslo')");
        String idle = "DELETE FROM slow_sums WHERE city = 'nowhere'";
        Overtaking.next(SHOP, () -> SHOP.run(idle, idle, idle, "ALTER TABLE slow_sums EXECUTE savepoint"));
        SHOP.run(step.replace("t.total + s.change", "t.total + overtaken(CAST(s.change AS integer))"));
        IntStream.range(0, 5)
                .forEach(round -> SHOP.run(
                        "COMMENT ON COLUMN slow_sums.total IS 'round %s'".formatted(round),
                        "ALTER TABLE slow_sums EXECUTE clean"));
        SHOP.run(step);
        SHOP.holds("slow_sums", "oslo 12");
    }

    @Test
    void consumerOfAReplacedSourceIsRefusedAndCanBeRebuilt() {
        String create =
                "CREATE OR REPLACE TABLE remade %s AS SELECT VARCHAR 'oslo' city, ".formatted(Warehouse.properties(""));
        String step = step("remade", totals("remade_sums"));
        SHOP.run(create + "BIGINT '5' ts, 0 spare", "ALTER TABLE remade DROP COLUMN spare", step);
        SHOP.run(create + "BIGINT '5' typo", create + "BIGINT '6' ts");
        SHOP.refuses(step, HUDI_INSTANT_UNAVAILABLE, "TRUNCATE");
        SHOP.run("TRUNCATE TABLE remade_sums", step);
        SHOP.holds("remade_sums", "oslo 6");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void renamedSourceIsNotConsumedTwice(boolean archived) {
        String source = SHOP.orders("moved_" + archived, "COPY_ON_WRITE", SHORT_HISTORY);
        String consumer = totals(source + "_sums");
        String empty = SHOP.lastCommit(source);
        SHOP.run("INSERT INTO %s VALUES (1, 5, 'a', 'oslo')".formatted(source), step(source, consumer));
        if (archived) {
            IntStream.range(0, 8).forEach(_ -> SHOP.run("UPDATE %s SET ts = ts + 1".formatted(source)));
        } else {
            SHOP.run("ALTER TABLE %s EXECUTE rollback_to_instant('%s')".formatted(source, empty));
        }
        SHOP.run("ALTER TABLE %1$s RENAME TO %1$s_new".formatted(source));
        SHOP.refuses(step(source + "_new", consumer), HUDI_INSTANT_UNAVAILABLE, "TRUNCATE");
    }

    @Test
    void firstRunThatWasUndoneCanBeRepeated() {
        String step = step(SHOP.orders("again", "COPY_ON_WRITE"), totals("again_sums", SHORT_HISTORY));
        IntStream.range(0, 8).forEach(total -> SHOP.run("INSERT INTO again_sums VALUES ('lima', %s)".formatted(total)));
        String before = SHOP.lastCommit("again_sums");
        SHOP.run(
                "INSERT INTO again VALUES (1, 5, 'a', 'oslo')",
                step,
                "ALTER TABLE again_sums EXECUTE rollback_to_instant('%s')".formatted(before),
                step);
        SHOP.holds("again_sums", "lima 7", "oslo 5");
    }

    @Test
    void twoRunsAtOnceApplyEachChangeOnce() {
        SHOP.orders("raced", "MERGE_ON_READ");
        SHOP.run("CREATE TABLE copies (id bigint) " + Warehouse.properties(""));
        String append =
                "INSERT INTO copies SELECT id FROM TABLE(system.incremental(schema_name => 'shop', table_name => 'raced', consumer => 'shop.copies'))";
        for (int id = 1; id <= 4; id++) {
            SHOP.run("INSERT INTO raced VALUES (%s, 1, 'a', 'oslo')".formatted(id));
            assertThat(Race.run(3, _ -> Race.commits(() -> SHOP.run(append)))).contains(true);
        }
        SHOP.holds("copies", "1", "2", "3", "4");
    }

    @Test
    void rangeIsGivenAsTimes() {
        SHOP.orders("timed", "MERGE_ON_READ");
        IntStream.rangeClosed(1, 3)
                .forEach(id -> SHOP.run("INSERT INTO timed VALUES (%s, 1, 'a', 'oslo')".formatted(id)));
        List<String> times =
                SHOP.rows("SELECT CAST(completed_at AS varchar) FROM \"timed$history\" WHERE rows_inserted > 0");
        assertThat(SHOP.rows(
                        "SELECT id FROM TABLE(system.table_changes(schema_name => 'shop', table_name => 'timed', after_time => TIMESTAMP '%s', until_time => TIMESTAMP '%s'))"
                                .formatted(times.get(0), times.get(1))))
                .containsExactly("2");
    }

    @Test
    void viewIsFreshByCommitsAndRefreshesOnlyChangedPartitions() {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo'), (2, 2, 'a', 'lima'), (3, 4, 'a', 'pune'), (4, 8, 'a', 'pune')"
                        .formatted(SHOP.orders("sales", "MERGE_ON_READ")));
        view(
                "by_city",
                "SELECT s.city AS town, sum(ts) AS total, max(note) AS note FROM sales s WHERE id < 100 GROUP BY 1");
        assertThat(freshness("by_city")).isEqualTo("STALE");
        SHOP.run(
                "UPDATE sales SET note = 'b' WHERE id = 3",
                "REFRESH MATERIALIZED VIEW by_city",
                "ALTER TABLE sales EXECUTE compact");
        assertThat(freshness("by_city")).isEqualTo("FRESH");
        assertThat(refresh("by_city")).isEmpty();

        SHOP.run("UPDATE sales SET city = 'pune' WHERE id = 2");
        assertThat(freshness("by_city")).isEqualTo("STALE");
        assertThat(SHOP.rows("TABLE by_city")).containsExactly("oslo 1 a", "pune 14 b");
        assertThat(refresh("by_city")).isNotEmpty().noneMatch(path -> path.contains("oslo"));
        assertThat(freshness("by_city")).isEqualTo("FRESH");
        assertThat(SHOP.rows("TABLE by_city")).containsExactly("oslo 1 a", "pune 14 b");

        String before = SHOP.lastCommit("sales");
        SHOP.run(
                "DELETE FROM sales WHERE id = 1",
                "REFRESH MATERIALIZED VIEW by_city",
                "ALTER TABLE sales EXECUTE rollback_to_instant('%s')".formatted(before));
        assertThat(freshness("by_city")).isEqualTo("STALE");
        SHOP.run("REFRESH MATERIALIZED VIEW by_city", "ALTER MATERIALIZED VIEW by_city RENAME TO by_town");
        assertThat(SHOP.rows("TABLE by_town")).containsExactly("oslo 1 a", "pune 14 b");
        SHOP.refuses("CREATE OR REPLACE TABLE by_town AS SELECT 1 AS n", TABLE_ALREADY_EXISTS, "Materialized view");
        view("by_town", "SELECT count(*) AS n FROM sales");
        assertThat(SHOP.rows("TABLE by_town")).containsExactly("4");
        SHOP.run("DROP MATERIALIZED VIEW by_town");
        assertThat(SHOP.files("by_town")).isEmpty();
    }

    /** Whatever part of a view a refresh computes, the rows are those of the whole query. */
    @Test
    void everyShapeOfViewStaysRight() {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo'), (2, 2, 'b', 'lima')"
                        .formatted(SHOP.orders("shaped", "COPY_ON_WRITE")),
                "CREATE VIEW inner_view AS SELECT id, note AS city FROM shaped");
        List<String> queries = List.of(
                "SELECT id + 1 AS next, upper(note) AS note FROM shaped WHERE ts < 50",
                "SELECT * FROM shaped",
                "SELECT note AS city, count(*) AS n FROM shaped GROUP BY note",
                "SELECT city, sum(ts) AS n FROM shaped GROUP BY ROLLUP (city)",
                "SELECT city, rank() OVER (ORDER BY id DESC) AS n FROM shaped",
                "SELECT city, id FROM shaped WHERE id = (SELECT max(id) FROM shaped)",
                "SELECT city, id FROM shaped ORDER BY id DESC LIMIT 1",
                "SELECT city, count(*) AS n FROM inner_view GROUP BY city",
                "SELECT a.city, count(*) AS n FROM shaped a, shaped b GROUP BY a.city");
        IntStream.range(0, queries.size()).forEach(number -> view("shape" + number, queries.get(number)));
        for (String change : List.of(
                "SELECT 1",
                "INSERT INTO shaped VALUES (3, 4, 'a', 'lima')",
                "INSERT INTO shaped VALUES (1, 9, 'b', 'oslo'), (4, 1, 'c', NULL)",
                "CREATE OR REPLACE VIEW inner_view AS SELECT id, city FROM shaped")) {
            SHOP.run(change);
            for (int number = 0; number < queries.size(); number++) {
                SHOP.run("REFRESH MATERIALIZED VIEW shape" + number);
                assertThat(freshness("shape" + number)).isEqualTo("FRESH");
                assertThat(SHOP.rows("TABLE shape" + number))
                        .as("%s after %s", queries.get(number), change)
                        .isEqualTo(SHOP.rows(queries.get(number)));
            }
            if (change.contains("(3, 4")) {
                assertThat(SHOP.value("SELECT max_by(rows_inserted, instant) FROM \"shape0$history\""))
                        .isEqualTo("1");
            }
        }
    }

    @Test
    void viewOfAnotherCatalogIsNeverKnownToBeFresh() {
        view("foreign", "SELECT count(*) AS n FROM system.runtime.nodes");
        SHOP.run("REFRESH MATERIALIZED VIEW foreign");
        assertThat(freshness("foreign")).isEqualTo("UNKNOWN");
    }

    /** These are the statements that dbt-trino's macros issue for each kind of model, on its first run and on a later one. */
    @Test
    void modelsOfDbtRun() {
        String quick = Warehouse.properties("");
        SHOP.run(
                "CREATE SCHEMA IF NOT EXISTS dbt",
                "create table dbt.seed (id integer, name varchar, at timestamp) " + quick,
                "insert into dbt.seed values (1, 'a', TIMESTAMP '2026-01-01')");
        for (int run = 0; run < 2; run++) {
            SHOP.run(
                    "drop table if exists dbt.model__dbt_tmp",
                    "create table dbt.model__dbt_tmp %s as (select * from dbt.seed)".formatted(quick),
                    "alter table if exists dbt.model rename to dbt.model__dbt_backup",
                    "alter table dbt.model__dbt_tmp rename to dbt.model",
                    "drop table if exists dbt.model__dbt_backup",
                    "comment on table dbt.model is 'a model'",
                    "comment on column dbt.model.id is 'its key'",
                    "create or replace view dbt.seen security definer as select * from dbt.model",
                    "create or replace materialized view dbt.counted %s as select count(*) as n from dbt.model"
                            .formatted(quick),
                    "refresh materialized view dbt.counted");
        }
        SHOP.run(
                "create or replace view dbt.model__dbt_tmp security definer as select 2 as id, 'b' as name, TIMESTAMP '2026-01-02' as at",
                "insert into dbt.model (id, name, at) (select id, name, at from dbt.model__dbt_tmp)",
                """
                merge into dbt.model as DBT_INTERNAL_DEST using dbt.model__dbt_tmp as DBT_INTERNAL_SOURCE on (DBT_INTERNAL_SOURCE.id = DBT_INTERNAL_DEST.id)
                when matched then update set id = DBT_INTERNAL_SOURCE.id, name = 'merged'
                when not matched then insert (id, name, at) values (DBT_INTERNAL_SOURCE.id, DBT_INTERNAL_SOURCE.name, DBT_INTERNAL_SOURCE.at)""");
        assertThat(SHOP.rows("SELECT id, name FROM dbt.seen")).containsExactly("1 a", "2 merged");
        SHOP.run(
                "delete from dbt.model where (id) in (select id from dbt.model__dbt_tmp)",
                "insert into dbt.model (id, name, at) (select id, name, at from dbt.model__dbt_tmp)",
                "drop view if exists dbt.model__dbt_tmp",
                "alter table dbt.model add column added varchar",
                "create table dbt.snap %s as (select *, lower(to_hex(md5(to_utf8(name)))) as dbt_scd_id, at as dbt_valid_from, nullif(at, at) as dbt_valid_to from dbt.model)"
                        .formatted(quick),
                """
                merge into dbt.snap as DBT_INTERNAL_DEST using (select *, 'update' as dbt_change_type from dbt.snap where id = 1) as DBT_INTERNAL_SOURCE
                on DBT_INTERNAL_SOURCE.dbt_scd_id = DBT_INTERNAL_DEST.dbt_scd_id
                when matched and DBT_INTERNAL_DEST.dbt_valid_to is null and DBT_INTERNAL_SOURCE.dbt_change_type in ('update', 'delete') then update set dbt_valid_to = DBT_INTERNAL_SOURCE.at
                when not matched and DBT_INTERNAL_SOURCE.dbt_change_type = 'insert' then insert (id) values (DBT_INTERNAL_SOURCE.id)""");
        assertThat(SHOP.rows("SELECT id, name, dbt_valid_to IS NULL FROM dbt.snap"))
                .containsExactly("1 a false", "2 b true");
        assertThat(SHOP.rows("""
                select t.table_name, case when mv.name is not null then 'materialized_view' else t.table_type end from information_schema.tables t
                left join (select * from system.metadata.materialized_views where catalog_name = 'derived' and schema_name = 'dbt') mv on mv.name = t.table_name where t.table_schema = 'dbt'"""))
                .containsExactly(
                        "counted materialized_view",
                        "model BASE TABLE",
                        "seed BASE TABLE",
                        "seen VIEW",
                        "snap BASE TABLE");
    }

    private static void view(String name, String query) {
        SHOP.run("CREATE OR REPLACE MATERIALIZED VIEW %s GRACE PERIOD INTERVAL '0' SECOND %s AS %s"
                .formatted(name, Warehouse.properties(""), query));
    }

    private static String freshness(String view) {
        return SHOP.value(
                "SELECT freshness FROM system.metadata.materialized_views WHERE catalog_name = 'derived' AND schema_name = 'shop' AND name = '%s'"
                        .formatted(view));
    }

    /** Returns the data files of the source that a refresh with empty caches opens. */
    private static List<String> refresh(String view) {
        SHOP.run("CALL system.flush_caches()");
        return QueryTrace.of(SHOP.runner(), SHOP.session(), "REFRESH MATERIALIZED VIEW " + view).dataFiles().stream()
                .filter(path -> path.contains("city="))
                .toList();
    }

    @Test
    void copyOfASourceHasACheckpointOfItsOwn() throws IOException {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 5, 'a', 'oslo')".formatted(SHOP.orders("original", "MERGE_ON_READ")),
                step("original", totals("of_both")));
        for (String path : SHOP.files("original")) {
            Path copy = SHOP.folder().resolve("duplicate").resolve(path);
            Files.createDirectories(copy.getParent());
            Files.copy(SHOP.folder().resolve("original").resolve(path), copy);
        }
        SHOP.run(step("duplicate", "of_both"), step("original", "of_both"), step("duplicate", "of_both"));
        SHOP.holds("of_both", "oslo 10");
    }
}
