/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.spi.predicate.Domain;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spells rows' values as Hudi's key generators do, and checks that no partition with a matching row is dropped. */
final class TestFolderMeaning {
    private static final String DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__";
    private static final String WRITE = "hoodie.datasource.write.";
    private static final String TIME = "hoodie.keygen.timebased.";
    private static final List<Slice> TEXTS = Stream.of(
                    "", "50%", "a", "a b", "a%2Fb", "a+b", "a/b", "a=b", "default", "first=a", "\u00e9")
            .map(Slices::utf8Slice)
            .toList();
    private static final List<Long> NUMBERS = List.of(-5L, 0L, 7L, 10L);

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void keepsPathsOfMatchingValues(boolean hiveStyle, boolean escaped) {
        ColumnReference first = ColumnReference.of(HudiField.of("first", HudiType.STRING));
        ColumnReference second = ColumnReference.of(HudiField.of("second", HudiType.of(HudiType.Kind.LONG)));
        TableProperties properties = new TableProperties(Map.of(
                "hoodie.table.partition.fields",
                "first,second",
                "hoodie.table.keygenerator.type",
                "COMPLEX",
                WRITE + "hive_style_partitioning",
                Boolean.toString(hiveStyle),
                WRITE + "partitionpath.urlencode",
                Boolean.toString(escaped)));
        PartitionLayout layout = PartitionLayout.of(properties, HudiType.struct(List.of(first.root(), second.root())));
        int dropped = 0;
        for (int seed = 0; seed < 5000; seed++) {
            Random random = new Random(seed);
            Optional<Slice> text = oneOrNull(random, TEXTS);
            Optional<Long> number = oneOrNull(random, NUMBERS);
            String path = (hiveStyle ? "first=" : "")
                    + text.map(Slice::toStringUtf8)
                            .filter(value -> !value.isEmpty())
                            .map(value -> escaped ? escape(value) : value)
                            .orElse(DEFAULT_PARTITION)
                    + (hiveStyle ? "/second=" : "/")
                    + number.map(String::valueOf).orElse(DEFAULT_PARTITION);
            Domain texts = RandomDomains.of(random, VARCHAR, TEXTS);
            Domain numbers = RandomDomains.of(random, BIGINT, NUMBERS);
            if (!keeps(layout, properties, Map.of(first, texts, second, numbers), path)) {
                assertThat(texts.includesNullableValue(text.orElse(null))
                                && numbers.includesNullableValue(number.orElse(null)))
                        .as("%s matches %s and %s", path, texts, numbers)
                        .isFalse();
                dropped++;
            }
        }
        assertThat(dropped).isGreaterThan(1000);
    }

    /** The times lie around the epoch, and around both of a year's changes of the clocks in New York. */
    @ParameterizedTest
    @CsvSource({
        "yyyy/MM/dd, UTC, true, MILLISECONDS",
        "yyyy-MM, Asia/Kathmandu, true, SECONDS",
        "yyyyMMddHH, America/New_York, true, SECONDS",
        "yyyy-MM-dd HH:mm, America/New_York, true, MILLISECONDS",
        "yyyy/MM/dd/HH, Pacific/Kiritimati, false, MICROSECONDS",
        "yyyy-MM-dd, America/New_York, false, SECONDS"
    })
    void keepsFormattedPathsOfMatchingTimes(String format, ZoneId zone, boolean zoneRecorded, TimeUnit unit) {
        ColumnReference column = ColumnReference.of(HudiField.of("time", HudiType.of(HudiType.Kind.LONG)));
        Map<String, String> settings = new HashMap<>(Map.of(
                "hoodie.table.partition.fields",
                "time",
                "hoodie.table.keygenerator.type",
                "TIMESTAMP",
                TIME + "timestamp.type",
                "SCALAR",
                TIME + "timestamp.scalar.time.unit",
                unit.name(),
                TIME + "output.dateformat",
                format));
        if (zoneRecorded) {
            settings.put(TIME + "timezone", zone.getId());
        }
        TableProperties properties = new TableProperties(settings);
        PartitionLayout layout = PartitionLayout.of(properties, HudiType.struct(List.of(column.root())));
        List<Long> times = Stream.of(
                        "1970-01-01T00:00:00Z", "2024-03-10T07:00:00Z", "2024-11-03T06:00:00Z", "2024-11-30T18:15:00Z")
                .map(time -> unit.convert(Instant.parse(time).getEpochSecond(), SECONDS))
                .flatMap(time ->
                        LongStream.of(-60, -1, 0, 1, 59, 60).mapToObj(minutes -> time + unit.convert(minutes, MINUTES)))
                .flatMap(time -> Stream.of(time - 1, time))
                .toList();
        int dropped = 0;
        for (long time : times) {
            String path = DateTimeFormatter.ofPattern(format)
                    .format(Instant.ofEpochMilli(unit.toMillis(time)).atZone(zone));
            Random random = new Random(time);
            for (int round = 0; round < 40; round++) {
                Domain domain = round == 0 ? Domain.singleValue(BIGINT, time) : RandomDomains.of(random, BIGINT, times);
                if (!keeps(layout, properties, Map.of(column, domain), path)) {
                    assertThat(domain.includesNullableValue(time))
                            .as("%s, in %s, matches %s", time, path, domain)
                            .isFalse();
                    dropped++;
                }
            }
        }
        assertThat(dropped).isGreaterThan(100);
    }

    private static boolean keeps(
            PartitionLayout layout, TableProperties properties, Map<ColumnReference, Domain> domains, String path) {
        FolderMeaning meaning = new FolderMeaning(properties);
        return layout.values(path).stream().allMatch(value -> meaning.allows(value, domains.get(value.column())));
    }

    private static String escape(String value) {
        return value.replace("%", "%25").replace("/", "%2F").replace("=", "%3D");
    }

    private static <T> Optional<T> oneOrNull(Random random, List<T> values) {
        return values.stream().skip(random.nextInt(values.size() + 1)).findFirst();
    }
}
