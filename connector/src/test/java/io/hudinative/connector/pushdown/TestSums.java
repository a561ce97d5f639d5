/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static io.trino.spi.StandardErrorCode.NUMERIC_VALUE_OUT_OF_RANGE;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.testing.assertions.Assert.assertEventually;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Aggregate;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.Totals;
import io.hudinative.metadata.testing.TestTables;
import io.trino.Session;
import io.trino.spi.Page;
import io.trino.spi.type.Int128;
import io.trino.spi.type.TypeUtils;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sums and averages from summaries, against the engine's own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
final class TestSums {
    private static final Session DEFAULT = TestLake.session().build();
    private static final String PUSHED = "aggregated to";

    private final TestLake lake = TestLake.shared();
    private QueryRunner cluster;

    @BeforeAll
    void start() throws Exception {
        cluster = lake.startCluster(2);
        lake.addCatalog(cluster, "checked", Map.of("hudi.facts.max-check-size", "1TB", "hudi.facts.max-size", "0B"));
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    /** The first table holds the extremes of each type, NaN and infinities, so some of its sums fail. */
    @ParameterizedTest
    @CsvSource({"v9_mor_types, p", "v9_mor_trips, city"})
    void everyNumericColumnGivesTheEnginesResultOrError(String table, String partition) {
        List<String> numbers = lake.query("DESCRIBE " + lake.table(table)).getMaterializedRows().stream()
                .filter(row -> ((String) row.getField(1)).matches("integer|bigint|real|double|decimal.*")
                        && !row.getField(0).equals(partition))
                .map(row -> "\"" + row.getField(0) + "\"")
                .toList();
        assertThat(numbers).hasSizeGreaterThan(2);
        for (String column : numbers) {
            for (String function : List.of("sum", "avg")) {
                assertSame("SELECT %s(%s) FROM %s".formatted(function, column, table));
                assertSame("SELECT %1$s, %2$s(%3$s), count(*) FROM %4$s GROUP BY 1 ORDER BY 1"
                        .formatted(partition, function, column, table));
            }
        }
    }

    private void assertSame(String sql) {
        assertThat(Pushdowns.plan(DEFAULT, sql)).as(sql).contains(PUSHED);
        MaterializedResult expected;
        try {
            expected = Pushdowns.withoutPushdown(DEFAULT, sql);
        } catch (RuntimeException overflow) {
            // The engine also fails where only the order of its additions overflows, which a summary need not.
            assertThat(overflow).hasMessageContaining("overflow");
            return;
        }
        MaterializedResult actual = lake.query(sql);
        assertThat(actual.getTypes()).isEqualTo(expected.getTypes());
        assertThat(Lists.transform(actual.getMaterializedRows(), TestSums::rounded))
                .as(sql)
                .isEqualTo(Lists.transform(expected.getMaterializedRows(), TestSums::rounded));
    }

    /** The last digits of a floating-point sum depend on the order of addition, in the engine too. */
    private static List<String> rounded(MaterializedRow row) {
        return row.getFields().stream()
                .map(value -> value instanceof Double || value instanceof Float
                        ? "%.5e".formatted(((Number) value).doubleValue())
                        : String.valueOf(value))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "bigint, SUM, 9223372036854775807 1, bigint addition overflow",
        "bigint, SUM, -9223372036854775808 -1, bigint addition overflow",
        "bigint, SUM, 9223372036854775807 1 -2, 9223372036854775806",
        "bigint, AVG, 9223372036854775807 9223372036854775807, 9.223372036854776E18",
        "decimal, SUM, 99999999999999999999999999999999999999 1, Decimal overflow",
        "decimal, SUM, -99999999999999999999999999999999999998 -1, -99999999999999999999999999999999999999",
        "decimal, AVG, 99999999999999999999999999999999999999 99999999999999999999999999999999999998, 99999999999999999999999999999999999999",
        "decimal, AVG, -1 -2, -2",
    })
    void sumsAreExactAndOverflowAsTheEnginesDo(String typeName, Aggregate.Kind kind, String values, String expected) {
        HudiType type = typeName.equals("bigint") ? HudiType.of(HudiType.Kind.LONG) : HudiType.decimal(38, 0);
        Aggregate aggregate = new Aggregate(kind, Optional.of(ColumnReference.of(HudiField.of("value", type))));
        Aggregation aggregation = new Aggregation(List.of(), List.of(aggregate));
        Totals totals = new Totals(aggregation.partial());
        for (String value : values.split(" ", -1)) {
            Totals slice = new Totals(aggregation.partial());
            slice.addRows(new Page(
                    typeName.equals("bigint")
                            ? TypeUtils.writeNativeValue(BIGINT, Long.parseLong(value))
                            : TypeUtils.writeNativeValue(TrinoTypes.of(type), Int128.valueOf(value))));
            totals.addResult(slice.result());
        }
        if (expected.contains("overflow")) {
            assertTrinoExceptionThrownBy(() -> aggregation.finish(aggregate.output(), totals.result()))
                    .hasErrorCode(NUMERIC_VALUE_OUT_OF_RANGE)
                    .hasMessageContaining(expected);
        } else {
            assertThat(TrinoTypes.of(aggregate.output().type())
                            .getObjectValue(aggregation.finish(aggregate.output(), totals.result()), 0))
                    .hasToString(expected);
        }
    }

    @Test
    void noRowsHaveNoSum() {
        assertThat(Pushdowns.cold("SELECT sum(seats), avg(tip), count(*) FROM %s WHERE city = 'atlantis'"
                                .formatted(lake.table("v9_mor_trips")))
                        .rows()
                        .getFirst()
                        .getFields())
                .containsExactly(null, null, 0L);
    }

    @Test
    void anIntegerThatIsCastToBigintStillGetsItsJoinsFilter() {
        String table = lake.table("v9_cow_trips");
        String sql =
                "SELECT count(*) FROM %1$s JOIN (SELECT max(seats) + step AS wanted FROM %1$s, (VALUES BIGINT '0', 5000000000) steps(step) GROUP BY step) ON seats = wanted"
                        .formatted(table);
        assertThat(lake.query(sql).getOnlyValue())
                .isNotEqualTo(0L)
                .isEqualTo(Pushdowns.withoutPushdown(DEFAULT, sql).getOnlyValue());
        Pushdowns.cold(
                "SELECT seats, CAST(seats AS bigint), uuid FROM %s ORDER BY seats DESC, uuid LIMIT 3".formatted(table));
    }

    @Test
    void groupsSpreadOverTheWorkersAndEachComesOnce() throws IOException {
        String table = manyPartitions("spread_days", 24);
        String sql =
                "SELECT city, count(*), sum(seats), avg(tip) FROM %s WHERE city BETWEEN 'day_03' AND 'day_18' GROUP BY city"
                        .formatted(table);
        QueryTrace trace = QueryTrace.of(cluster, DEFAULT, sql);
        assertThat(trace.count("read.slicesSummarized")).isEqualTo(16);
        assertThat(trace.splits()).isEqualTo(2);
        assertThat(trace.rows())
                .hasSize(16)
                .containsExactlyInAnyOrderElementsOf(Pushdowns.withoutPushdown(DEFAULT, sql));
        assertThat(QueryTrace.of(cluster, DEFAULT, sql).dataFiles()).isEmpty();
    }

    @Test
    void whatOneWorkerWouldReadAloneIsScannedUntilTheCoordinatorKnowsItsSummaries() throws IOException {
        Session checked = TestLake.session().setCatalog("checked").build();
        String sql = "SELECT count(*), sum(seats) FROM " + manyPartitions("summarized_days", 40);
        Supplier<String> plan =
                () -> (String) cluster.execute(checked, "EXPLAIN " + sql).getOnlyValue();
        assertThat(plan.get()).doesNotContain(PUSHED);
        assertEventually(() -> assertThat(plan.get()).contains(PUSHED));
        assertEventually(() -> assertThat(QueryTrace.of(cluster, checked, sql).count("plan.slicesFromSummaries"))
                .isEqualTo(40));
        assertThat(cluster.execute(checked, sql)).containsExactlyElementsOf(Pushdowns.withoutPushdown(DEFAULT, sql));
    }

    /**
     * Makes a table that has a copy of one slice in each partition. It has no metadata table, so it is listed from
     * storage.
     */
    private String manyPartitions(String name, int days) throws IOException {
        Path folder = lake.copy("v9_cow_trips", name);
        Snapshot snapshot = TestTables.latest(TestTables.access(folder));
        FileSlice slice =
                snapshot.slices(snapshot.partitions().getFirst()).slices().getFirst();
        byte[] file = Files.readAllBytes(folder.resolve(slice.firstFile().path()));
        String schema = snapshot.commits().getLast().metadata().schema().orElseThrow();
        MoreFiles.deleteDirectoryContents(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        Files.createDirectory(folder.resolve(".hoodie"));
        Files.writeString(folder.resolve(".hoodie/hoodie.properties"), """
                hoodie.table.name=days
                hoodie.table.type=COPY_ON_WRITE
                hoodie.table.version=6
                hoodie.table.recordkey.fields=uuid
                hoodie.table.partition.fields=city
                hoodie.table.keygenerator.class=org.apache.hudi.keygen.SimpleKeyGenerator
                hoodie.datasource.write.drop.partition.columns=true
                """);
        Files.writeString(
                folder.resolve(".hoodie/20260101000000000.commit"),
                new ObjectMapper().writeValueAsString(Map.of("extraMetadata", Map.of("schema", schema))));
        for (int day = 0; day < days; day++) {
            Path partition = Files.createDirectory(folder.resolve("day_%02d".formatted(day)));
            Files.createFile(partition.resolve(".hoodie_partition_metadata"));
            Files.write(partition.resolve("group-%s_0-0-0_20260101000000000.parquet".formatted(day)), file);
        }
        return name;
    }
}
