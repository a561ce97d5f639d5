/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.table.RecordKeys;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TimestampType;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestWantedKeys {
    private static final ColumnReference NUMBER =
            ColumnReference.of(HudiField.of("number", HudiType.of(HudiType.Kind.LONG)));
    private static final ColumnReference TEXT = ColumnReference.of(HudiField.of("text", HudiType.STRING));
    private static final List<Long> NUMBERS =
            List.of(Long.MIN_VALUE, -2L, -1L, 0L, 1L, 7L, 5000L, Long.MAX_VALUE - 1, Long.MAX_VALUE);
    private static final List<Slice> TEXTS = Stream.of("", "a", "a,b:c", "b", "\ud83d\ude00")
            .map(Slices::utf8Slice)
            .toList();

    /** A row's key fields, either of which may be null. */
    private record Row(Optional<Long> number, Optional<Slice> text) {
        String namedNumber() {
            return "number:" + number.map(String::valueOf).orElse("__null__");
        }

        String namedText() {
            return "text:"
                    + text.map(value -> value.length() == 0 ? "__empty__" : value.toStringUtf8())
                            .orElse("__null__");
        }
    }

    @Test
    void listsEveryMatchingSimpleKey() {
        assertComplete(
                new RecordKeys(KeyGeneratorType.SIMPLE, List.of(NUMBER), true),
                row -> row.number().map(String::valueOf).orElse("__null__"));
    }

    @Test
    void listsBothSpellingsOfOneFieldWhateverTheRecordedGenerator() {
        RecordKeys keys = new RecordKeys(KeyGeneratorType.SIMPLE, List.of(NUMBER), true);
        assertComplete(keys, Row::namedNumber);
        assertComplete(keys, row -> row.number().map(String::valueOf).orElse("__null__"));
    }

    @Test
    void listsEveryMatchingComplexKey() {
        assertComplete(
                new RecordKeys(KeyGeneratorType.COMPLEX, List.of(TEXT, NUMBER), true),
                row -> row.namedText() + "," + row.namedNumber());
    }

    @Test
    void listsAnInstantAsANumberAndAsTheJdkPrintsItInAnyZone() {
        ColumnReference seen = ColumnReference.of(HudiField.of("seen", HudiType.of(HudiType.Kind.TIMESTAMP_MICROS)));
        RecordKeys keys = new RecordKeys(KeyGeneratorType.SIMPLE, List.of(seen), true);
        for (long micros : List.of(1_767_225_614_000_014L, 1_783_000_000_120_999L, -86_400_001_500L)) {
            List<String> wanted = WantedKeys.derived(
                            keys,
                            Map.of(seen, Domain.singleValue(TimestampType.TIMESTAMP_MICROS, micros)),
                            WantedKeys.Condition.SPELLED)
                    .orElseThrow()
                    .all();
            assertThat(wanted).contains(Long.toString(micros));
            for (String zone : List.of("UTC", "America/St_Johns", "Asia/Kathmandu", "Pacific/Kiritimati")) {
                LocalDateTime local = LocalDateTime.ofInstant(Instant.ofEpochMilli(micros / 1000), ZoneId.of(zone));
                assertThat(wanted).contains(Timestamp.valueOf(local).toString());
            }
        }
    }

    private static void assertComplete(RecordKeys keys, Function<Row, String> keyOf) {
        int listed = 0;
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            Domain numbers = RandomDomains.of(random, BIGINT, NUMBERS);
            Domain texts = RandomDomains.of(random, VARCHAR, TEXTS);
            Optional<WantedKeys> wanted = WantedKeys.derived(
                    keys,
                    TupleDomain.withColumnDomains(Map.of(NUMBER, numbers, TEXT, texts))
                            .getDomains()
                            .orElse(Map.of()),
                    WantedKeys.Condition.SPELLED);
            if (wanted.isPresent()) {
                List<String> matching = matches(NUMBERS, numbers)
                        .flatMap(number -> matches(TEXTS, texts).map(text -> keyOf.apply(new Row(number, text))))
                        .toList();
                assertThat(Sets.difference(
                                Set.copyOf(matching), Set.copyOf(wanted.get().all())))
                        .as("keys missed for %s and %s", numbers, texts)
                        .isEmpty();
                listed++;
            }
        }
        assertThat(listed).isGreaterThan(20);
    }

    private static <T> Stream<Optional<T>> matches(List<T> values, Domain domain) {
        return Stream.concat(values.stream().map(Optional::of), Stream.of(Optional.<T>empty()))
                .filter(value -> domain.includesNullableValue(value.orElse(null)));
    }
}
