/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.slice.Slice;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlRow;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.UuidType;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Conditions that the engine makes no domain of. The table has three files. */
final class TestImpliedDomains {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            contains(ARRAY[3, 7, NULL], id)                                            | 1
            id = 3 OR contains(ARRAY[599], id)                                         | 2
            pair IN (ROW(300, '300'), ROW(301, '301'))                                 | 1
            CAST(uuid_text AS uuid) = UUID '10000ce4-0000-4000-8000-00000000abcd'      | 1
            CAST(day_text AS date) IN (DATE '2026-01-05', DATE '2026-01-09')           | 1
            CAST(day_text AS date) >= DATE '2026-03-20'                                | 1
            date(day_text) < DATE '2026-01-20'                                         | 1
            date(day_text) BETWEEN DATE '2026-01-05' AND DATE '2026-01-09'             | 1
            CAST(seen AS date) IN (DATE '2026-01-02', DATE '2026-01-04')               | 1
            seen AT TIME ZONE 'Asia/Tokyo' >= TIMESTAMP '2026-01-23 00:00:00 UTC'      | 1
            date(seen AT TIME ZONE 'America/New_York') = DATE '2026-01-15'             | 1
            with_timezone(CAST(seen AS timestamp(6)), 'Europe/Paris') < TIMESTAMP '2026-01-03 00:00:00 UTC'  | 1
            depth < REAL '-550'                                                        | 1
            reading > 9000                                                             | 1
            reading BETWEEN 300 AND 310                                                | 2
            is_nan(reading) AND reading IS NOT NULL                                    | 3
            reading <> 1.5                                                             | 3
            """)
    void pruneAndKeepEveryRow(String condition, int slices) {
        QueryTrace trace = Pushdowns.assertSameColdAndWarm(
                TestLake.session().setCatalogSessionProperty("hudi", "trust_uuid_text", "true"),
                "SELECT id FROM %s WHERE %s".formatted(lake.table("v9_cow_row_group_stats"), condition),
                slices < 3 ? "pruned on" : "filterPredicate");
        assertThat(trace.rows()).isNotEmpty();
        assertThat(trace.count("plan.slicesSelected")).isEqualTo(slices);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Pacific/Kiritimati", "America/Los_Angeles", "+05:45"})
    void timesAtTheEdgeOfAFileAreKeptInAnyZone(String zone) {
        // The second file begins at 2026-01-11 10:00.
        for (String condition : List.of(
                "seen AT TIME ZONE 'UTC' <= CAST(TIMESTAMP '2026-01-11 10:00:00' AS timestamp with time zone)",
                "seen AT TIME ZONE 'UTC' >= CAST(TIMESTAMP '2026-01-11 09:00:00' AS timestamp with time zone)",
                "date(seen AT TIME ZONE 'Pacific/Pago_Pago') IN (DATE '2026-01-10', DATE '2026-01-21')")) {
            Pushdowns.assertSameColdAndWarm(
                    TestLake.session().setTimeZoneKey(TimeZoneKey.getTimeZoneKey(zone)),
                    "SELECT id FROM %s WHERE %s".formatted(lake.table("v9_cow_row_group_stats"), condition));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"NULL", "nan()"})
    void rowWithANullOrANaNSaysNothingOfThatField(String special) {
        HudiType struct = HudiType.struct(List.of(
                HudiField.of("id", HudiType.of(HudiType.Kind.LONG)),
                HudiField.of("reading", HudiType.of(HudiType.Kind.DOUBLE))));
        ColumnReference pair = ColumnReference.of(HudiField.of("pair", struct));
        RowType type = (RowType) TrinoTypes.of(struct);
        SqlRow row = new SqlRow(0, new Block[] {
            TypeUtils.writeNativeValue(BIGINT, 7L),
            TypeUtils.writeNativeValue(DoubleType.DOUBLE, special.equals("NULL") ? null : Double.NaN)
        });
        assertThat(ImpliedDomains.ofStruct(HudiColumnHandle.of(pair), Domain.singleValue(type, row)))
                .isEqualTo(TupleDomain.withColumnDomains(Map.of(
                        HudiColumnHandle.of(pair.child(struct.fields().getFirst())), Domain.singleValue(BIGINT, 7L))));
    }

    @Test
    void everySpellingOfADateIsAllowed() {
        Random random = new Random(1);
        long start = LocalDate.of(2025, 1, 1).toEpochDay();
        for (int round = 0; round < 2000; round++) {
            long day = start + random.nextInt(730);
            long first = day - random.nextInt(1 << random.nextInt(10));
            long last = day + random.nextInt(1 << random.nextInt(10));
            LocalDate date = LocalDate.ofEpochDay(day);
            String format = List.of(
                            "%d-%02d-%02d", "%d-%d-%d", " %d-%02d-%d", "+%d-%d-%02d ", "0%d-%d-%d", "%d-%02d-%d ")
                    .get(round % 6);
            Slice text = utf8Slice(format.formatted(date.getYear(), date.getMonthValue(), date.getDayOfMonth()));
            for (Range dates : List.of(
                    Range.range(DateType.DATE, first, true, last, true),
                    Range.greaterThanOrEqual(DateType.DATE, first),
                    Range.lessThanOrEqual(DateType.DATE, last))) {
                assertThat(Spellings.ofDates(dates).containsValue(text))
                        .as("%s in %s", text.toStringUtf8(), dates)
                        .isTrue();
            }
        }
    }

    @Test
    void everyLetterCaseOfAUuidIsAllowed() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            UUID uuid = new UUID(random.nextLong(), random.nextLong());
            StringBuilder text = new StringBuilder();
            uuid.toString()
                    .chars()
                    .forEach(letter ->
                            text.appendCodePoint(random.nextBoolean() ? letter : Character.toUpperCase(letter)));
            assertThat(Spellings.ofUuids(ValueSet.of(UuidType.UUID, UuidType.javaUuidToTrinoUuid(uuid)))
                            .orElseThrow()
                            .containsValue(utf8Slice(text.toString())))
                    .as(text.toString())
                    .isTrue();
        }
    }
}
