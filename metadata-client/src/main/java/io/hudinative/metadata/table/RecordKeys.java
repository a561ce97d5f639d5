/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.properties.KeyGenerator;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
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
 * How a table's record keys derive from its columns.
 *
 * @param fields empty where keys are generated
 * @param stored whether {@code _hoodie_record_key} holds the key
 */
public record RecordKeys(KeyGenerator generator, List<ColumnReference> fields, boolean stored) {
    private static final Set<HudiType.Kind> PLAIN =
            EnumSet.of(HudiType.Kind.STRING, HudiType.Kind.INT, HudiType.Kind.LONG);
    private static final Set<HudiType.Kind> SPELLED =
            Sets.union(PLAIN, EnumSet.of(HudiType.Kind.BOOLEAN, HudiType.Kind.DECIMAL, HudiType.Kind.DATE));

    // Each has about 40 spellings.
    private static final int MAX_TIMESTAMPS = 2;

    public static RecordKeys of(TableProperties properties, HudiType schema) {
        List<String> names = properties.list("hoodie.table.recordkey.fields");
        List<ColumnReference> fields = names.stream()
                .flatMap(name -> ColumnReference.find(schema, name).stream())
                .collect(toImmutableList());
        return new RecordKeys(
                KeyGenerator.of(properties),
                fields.size() == names.size() ? fields : ImmutableList.of(),
                properties.populatesMetaFields());
    }

    /** Whether a row's key is one of the few {@link #spellings} of its values. */
    public boolean derivable() {
        return generator != KeyGenerator.UNKNOWN
                && !fields.isEmpty()
                && fields.stream()
                        .map(field -> field.type().kind())
                        .allMatch(kind -> kind.timestamp() || SPELLED.contains(kind))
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
     * A writer's time zone in which the values are spelled as this key. It is empty if the key is none of the
     * {@link #spellings}.
     */
    public Optional<ZoneRules> zoneThatSpells(List<Block> values, String key, ZoneRules likely) {
        return Stream.concat(Stream.of(likely), TimestampTexts.EVERY_ZONE.stream())
                .filter(zone -> spellings(values, List.of(zone)).contains(key))
                .findFirst();
    }

    /** One row's values of text and integer columns, as Hudi prints them. Null stands for SQL's NULL. */
    public static List<String> plainTexts(List<ColumnReference> columns, Page rows, int position) {
        String[] texts = new String[columns.size()];
        for (int channel = 0; channel < texts.length; channel++) {
            Block block = rows.getBlock(channel);
            Type type = TrinoTypes.of(columns.get(channel).type());
            if (!block.isNull(position)) {
                texts[channel] = type.equals(VARCHAR)
                        ? type.getSlice(block, position).toStringUtf8()
                        : Long.toString(type.getLong(block, position));
            }
        }
        return Arrays.asList(texts);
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
        if (value.isNull(0)) {
            return List.of(Optional.empty());
        }
        Type type = TrinoTypes.of(field.type());
        Stream<String> texts = switch (field.type().kind()) {
            case STRING -> Stream.of(type.getSlice(value, 0).toStringUtf8());
            case BOOLEAN -> Stream.of(Boolean.toString(type.getBoolean(value, 0)));
            case DECIMAL -> {
                BigDecimal number = Decimals.readBigDecimal((DecimalType) type, value, 0);
                yield Stream.of(number.toString(), number.toPlainString());
            }
            // Flink writes the number of the day.
            case DATE ->
                Stream.of(
                        LocalDate.ofEpochDay(type.getLong(value, 0)).toString(), Long.toString(type.getLong(value, 0)));
            case TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MILLIS ->
                Stream.of(Long.toString(type.getLong(value, 0) / 1000), Long.toString(type.getLong(value, 0)));
            default -> Stream.of(Long.toString(type.getLong(value, 0)));
        };
        // One table can have both forms, as a bulk insert prints an instant and an upsert does not.
        Stream<String> printed = switch (field.type().kind()) {
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS -> TimestampTexts.of(type.getLong(value, 0), zones);
            default -> Stream.empty();
        };
        return Stream.concat(texts, printed).distinct().map(Optional::of).toList();
    }

    /** The key of a row with these values as text, where null stands for SQL's NULL. */
    public String encode(List<String> values) {
        return fields.size() == 1 ? requireNonNullElse(values.getFirst(), "__null__") : encodeNamed(values);
    }

    /** Every key under which some writer may have stored a row with these values. The recorded generator need not be the writer's. */
    public List<String> encodings(List<String> values) {
        return fields.size() == 1
                ? ImmutableList.of(encode(values), encodeNamed(values))
                : ImmutableList.of(encode(values));
    }

    /** Whether a lone field's name, where a key starts with it, is not part of the value. */
    public boolean mayNameLoneField() {
        return fields.size() == 1
                && (fields.getFirst().type().kind() != HudiType.Kind.STRING
                        || (generator != KeyGenerator.SIMPLE && generator != KeyGenerator.TIMESTAMP));
    }

    private String encodeNamed(List<String> values) {
        StringJoiner key = new StringJoiner(",");
        for (int index = 0; index < fields.size(); index++) {
            String value = values.get(index);
            key.add(fields.get(index).dottedName() + ":"
                    + (value == null ? "__null__" : value.isEmpty() ? "__empty__" : value));
        }
        return key.toString();
    }
}
