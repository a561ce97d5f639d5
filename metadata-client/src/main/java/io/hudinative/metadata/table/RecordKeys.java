/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * How a table's record keys derive from its columns. The record key is the text that identifies a row, such as
 * {@code 17} or {@code id:17,region:east}. A reader must try every spelling that some writer may have used, and
 * {@link KeyGenerator} picks the one that a writer must use.
 *
 * @param fields the key columns, or none if the writer makes keys up
 * @param stored whether {@code _hoodie_record_key} holds the key
 */
public record RecordKeys(KeyGeneratorType generator, List<ColumnReference> fields, boolean stored) {
    static final String NULL = "__null__";
    static final String EMPTY = "__empty__";

    private static final Set<HudiType.Kind> PLAIN =
            EnumSet.of(HudiType.Kind.STRING, HudiType.Kind.INT, HudiType.Kind.LONG);

    // A timestamp has about 40 spellings, one for each zone offset, and the spellings of several columns multiply.
    private static final int MAX_TIMESTAMPS = 2;

    public static RecordKeys of(TableProperties properties, HudiType schema) {
        List<String> names = properties.list("hoodie.table.recordkey.fields");
        List<ColumnReference> fields = names.stream()
                .flatMap(name -> ColumnReference.find(schema, name).stream())
                .collect(toImmutableList());
        return new RecordKeys(
                KeyGeneratorType.of(properties),
                fields.size() == names.size() ? fields : ImmutableList.of(),
                properties.populatesMetaFields());
    }

    /** Whether a row's key is one of the few {@link #spellings} of its values. */
    public boolean derivable() {
        return generator != KeyGeneratorType.UNKNOWN
                && !fields.isEmpty()
                && fields.stream()
                        .map(field -> field.type().kind())
                        .allMatch(kind -> kind.timestamp() || PartitionLayout.PLAINLY_SPELLED.contains(kind))
                && fields.stream()
                                .filter(field -> field.type().kind().timestamp())
                                .count()
                        <= MAX_TIMESTAMPS;
    }

    /** Whether equal column values always give equal key text, in every writer. */
    public boolean plain() {
        return derivable()
                && fields.stream().allMatch(field -> PLAIN.contains(field.type().kind()));
    }

    /** Every key under which some writer may have stored a row with these values, each a block of one position. */
    public List<String> spellings(List<Block> values) {
        return spellings(values, TimestampTexts.EVERY_ZONE);
    }

    /**
     * Finds a writer's time zone in which the values are spelled as this key, or returns empty if the key is none of
     * the {@link #spellings}.
     */
    public Optional<ZoneRules> zoneThatSpells(List<Block> values, String key, ZoneRules likely) {
        return Stream.concat(Stream.of(likely), TimestampTexts.EVERY_ZONE.stream())
                .filter(zone -> spellings(values, List.of(zone)).contains(key))
                .findFirst();
    }

    /** Returns one row's values as Hudi prints them with its default settings. Null stands for SQL's NULL. */
    public static List<String> plainTexts(List<ColumnReference> columns, Page rows, int position) {
        String[] texts = new String[columns.size()];
        for (int channel = 0; channel < texts.length; channel++) {
            texts[channel] = text(columns.get(channel).type(), rows.getBlock(channel), position);
        }
        return Arrays.asList(texts);
    }

    /** Prints a value as Hudi's key generators do with their default settings. A timestamp gives its microseconds. */
    @Nullable
    static String text(HudiType type, Block block, int position) {
        if (block.isNull(position)) {
            return null;
        }
        Type sqlType = TrinoTypes.of(type);
        return switch (type.kind()) {
            case STRING -> sqlType.getSlice(block, position).toStringUtf8();
            case BOOLEAN -> Boolean.toString(sqlType.getBoolean(block, position));
            case DECIMAL ->
                Decimals.readBigDecimal((DecimalType) sqlType, block, position).toString();
            case DATE -> LocalDate.ofEpochDay(sqlType.getLong(block, position)).toString();
            default -> Long.toString(sqlType.getLong(block, position));
        };
    }

    private List<String> spellings(List<Block> values, List<ZoneRules> zones) {
        List<List<Optional<String>>> texts = Streams.zip(
                        fields.stream(), values.stream(), (field, value) -> texts(field, value, zones))
                .toList();
        return Lists.cartesianProduct(texts).stream()
                .flatMap(row ->
                        encodings(row.stream().map(text -> text.orElse(null)).toList()).stream())
                .distinct()
                .toList();
    }

    private static List<Optional<String>> texts(ColumnReference field, Block value, List<ZoneRules> zones) {
        String usual = text(field.type(), value, 0);
        if (usual == null) {
            return List.of(Optional.empty());
        }
        Stream<String> others = switch (field.type().kind()) {
            case DECIMAL -> Stream.of(new BigDecimal(usual).toPlainString());
            // Flink writes a date as the number of days since 1970.
            case DATE -> Stream.of(Long.toString(DATE.getLong(value, 0)));
            case LOCAL_TIMESTAMP_MILLIS -> Stream.of(Long.toString(Long.parseLong(usual) / 1000));
            // One table can have timestamps as numbers and as text, because a bulk insert prints them and an upsert
            // does not.
            case TIMESTAMP_MILLIS ->
                Stream.concat(
                        Stream.of(Long.toString(Long.parseLong(usual) / 1000)),
                        TimestampTexts.of(Long.parseLong(usual), zones));
            case TIMESTAMP_MICROS -> TimestampTexts.of(Long.parseLong(usual), zones);
            default -> Stream.empty();
        };
        return Stream.concat(Stream.of(usual), others)
                .distinct()
                .map(Optional::of)
                .toList();
    }

    /** The key of a row with these values as text, where null stands for SQL's NULL. */
    public String encode(List<String> values) {
        return fields.size() == 1 ? requireNonNullElse(values.getFirst(), NULL) : encodeNamed(values);
    }

    /**
     * Every key under which some writer may have stored a row with these values. The recorded generator need not be the
     * writer's.
     */
    public List<String> encodings(List<String> values) {
        return fields.size() == 1
                ? ImmutableList.of(encode(values), encodeNamed(values))
                : ImmutableList.of(encode(values));
    }

    /**
     * Whether a key such as {@code id:17} may be the only key field's name and value, and not a value that contains a
     * colon.
     */
    public boolean mayNameLoneField() {
        return fields.size() == 1
                && (fields.getFirst().type().kind() != HudiType.Kind.STRING
                        || (generator != KeyGeneratorType.SIMPLE && generator != KeyGeneratorType.TIMESTAMP));
    }

    String encodeNamed(List<String> values) {
        StringJoiner key = new StringJoiner(",");
        for (int index = 0; index < fields.size(); index++) {
            String value = values.get(index);
            key.add(fields.get(index).dottedName() + ":" + (value == null ? NULL : value.isEmpty() ? EMPTY : value));
        }
        return key.toString();
    }
}
