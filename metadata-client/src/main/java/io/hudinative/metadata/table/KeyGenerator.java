/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.partition.TimeBuckets;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Gives the record key and the partition path of a new row, exactly as the table's other writers would. A writer that
 * spelled either differently would store a second row where it should update the first. So where Hudi's writers
 * disagree, or the table does not record a setting that matters, this class refuses with {@code NOT_SUPPORTED}.
 */
public final class KeyGenerator {
    // Before table version 6, releases disagree on such basics as the folder of a null.
    private static final int OLDEST_VERSION = 6;
    /**
     * Says how all stored rows were found to spell their keys, in a table whose other properties leave that open. It is
     * {@code plain}, {@code named} for {@code id:17}, or {@code unknown}.
     */
    public static final String SPELLING = "trino.key.spelling";

    private static final String CLASS = "hoodie.table.keygenerator.class";
    private static final Pattern RESERVED_FOLDER = Pattern.compile("^/|(^|/)(\\.\\.?(/|$)|\\.hoodie)|\\x00");
    private static final List<Slice> PLACEHOLDERS = List.of(utf8Slice(RecordKeys.NULL), utf8Slice(RecordKeys.EMPTY));

    private final RecordKeys keys;
    private final boolean named;
    private final PartitionLayout layout;
    private final List<UnaryOperator<String>> folderTexts;

    public KeyGenerator(TableProperties properties, TableDefinition table) {
        this.keys = table.keys();
        this.named = properties.get(SPELLING).map("named"::equals).orElse(keys.generator() == KeyGeneratorType.COMPLEX);
        this.layout = table.partitioning();
        checkGenerator(properties);
        for (ColumnReference field : keys.fields()) {
            checkType(field);
            // Only Flink and the Java client record the Avro variants, and Flink spells a date as a number.
            String recorded =
                    properties.get(CLASS, "hoodie.table.keygenerator.type").orElseThrow();
            require(
                    field.type().kind() != HudiType.Kind.DATE || !recorded.matches("(?i).*avro.*"),
                    "Flink and Spark spell its key column %s differently",
                    field);
        }
        int parts = layout.parts().size();
        require(parts == 0 || !layout.droppedFromFiles(), "it drops its partition columns, and with them their types");
        require(
                parts == 0
                        || (layout.hiveStyle().isPresent()
                                && layout.urlEncoded().isPresent()),
                "it does not record both hive_style_partitioning and partitionpath.urlencode");
        require(
                !layout.slashSeparatedDates()
                        || (parts == 1
                                && !layout.hiveStyle().orElseThrow()
                                && layout.spells(layout.columns().getFirst())),
                "writers agree on slash-separated dates only for one plain partition column that is not hive-style");
        this.folderTexts = layout.parts().stream()
                .map(part -> folderText(properties, part))
                .toList();
    }

    /** Whether the stored keys were found to have the form {@code id:17}, whatever the recorded generator would give. */
    public static boolean namesKeys(TableProperties properties) {
        return properties.get(SPELLING).equals(Optional.of("named"));
    }

    private void checkGenerator(TableProperties properties) {
        KeyGeneratorType type = keys.generator();
        int fields = properties.list("hoodie.table.recordkey.fields").size();
        require(properties.version() >= OLDEST_VERSION, "its table version is below %s", OLDEST_VERSION);
        require(type != KeyGeneratorType.UNKNOWN, "it records none of Hudi's own key generators");
        require(fields == keys.fields().size(), "its schema lacks one of hoodie.table.recordkey.fields");
        require(
                switch (type) {
                    case SIMPLE, TIMESTAMP -> fields <= 1 && layout.parts().size() == 1;
                    case NON_PARTITIONED -> layout.parts().isEmpty();
                    default -> true;
                },
                "its key and partition fields do not fit its key generator, %s",
                type);
        require(
                !properties.get(SPELLING).equals(Optional.of("unknown")),
                "some of its rows have keys or folders that its key generator would not give them");
        if (properties.get(SPELLING).isPresent()) {
            return;
        }
        require(
                type != KeyGeneratorType.SIMPLE
                        || properties.initialVersion() >= 8
                        || properties.get(CLASS).isEmpty(),
                "releases before Hudi 1.0 can record SimpleKeyGenerator although the writer uses another. enable_writes checks the rows");
        require(
                type != KeyGeneratorType.COMPLEX || fields != 1 || properties.initialVersion() >= 9,
                "before table version 9, the complex key generator spells a single key field in two ways. enable_writes checks the rows");
    }

    private static UnaryOperator<String> folderText(TableProperties properties, PartitionLayout.Part part) {
        ColumnReference column = part.column();
        require(
                part.certainty() != PartitionValue.Certainty.UNKNOWN,
                "it does not record whether its partition column %s is SIMPLE or TIMESTAMP",
                column);
        if (part.certainty() == PartitionValue.Certainty.EXACT) {
            checkType(column);
            return text -> checkValue(column, text);
        }
        Optional<UnaryOperator<String>> formatter = TimeBuckets.of(properties)
                .flatMap(buckets -> buckets.formatter(column.type().kind()));
        require(
                formatter.isPresent(),
                "its hoodie.keygen.timebased properties do not fix the unit, zone and format of column %s",
                column);
        return formatter.orElseThrow();
    }

    /**
     * Returns the record key, or empty if the table has no key fields and the writer must make keys up.
     *
     * @param rows has a channel for each of {@link RecordKeys#fields}
     */
    public Optional<String> recordKey(Page rows, int position) {
        List<String> texts = RecordKeys.plainTexts(keys.fields(), rows, position);
        if (texts.isEmpty()) {
            return Optional.empty();
        }
        if (texts.stream().allMatch(Strings::isNullOrEmpty)) {
            throw new TrinoException(
                    CONSTRAINT_VIOLATION, "The record key %s is null or empty".formatted(keys.fields()));
        }
        Streams.forEachPair(keys.fields().stream(), texts.stream(), KeyGenerator::checkValue);
        return Optional.of(named ? keys.encodeNamed(texts) : keys.encode(texts));
    }

    /** Returns the {@link #recordKey} of each row, for a table that has key fields. */
    public Block recordKeys(Page rows) {
        boolean lone = keys.fields().size() == 1 && !named;
        HudiType type = keys.fields().getFirst().type();
        Block values = rows.getBlock(0);
        IntPredicate plain = position -> lone && !values.isNull(position);
        if (type.kind() == HudiType.Kind.STRING
                && IntStream.range(0, rows.getPositionCount())
                        .allMatch(plain.and(
                                position -> VARCHAR.getSlice(values, position).length() > 0))) {
            return values;
        }
        boolean number = type.kind() == HudiType.Kind.INT || type.kind() == HudiType.Kind.LONG;
        BlockBuilder out = VARCHAR.createBlockBuilder(null, rows.getPositionCount());
        for (int position = 0; position < rows.getPositionCount(); position++) {
            VARCHAR.writeString(
                    out,
                    number && plain.test(position)
                            ? RecordKeys.text(type, values, position)
                            : recordKey(rows, position).orElseThrow());
        }
        return out.build();
    }

    /**
     * Refuses values whose record key is also that of other values, as Hudi escapes nothing in a key of several fields. For
     * example, {@code ('1,b:2', '3')} would overwrite {@code ('1', '2,b:3')}.
     */
    public void checkKeysAreDistinct(Page rows) {
        List<ColumnReference> fields = keys.fields();
        for (int channel = 0; fields.size() > 1 && channel < fields.size(); channel++) {
            if (fields.get(channel).type().kind() != HudiType.Kind.STRING) {
                continue;
            }
            Block values = rows.getBlock(channel);
            Optional<Slice> separator = fields.stream()
                    .skip(channel + 1L)
                    .findFirst()
                    .map(next -> utf8Slice("," + next.dottedName() + ":"));
            for (int position = 0; position < rows.getPositionCount(); position++) {
                Slice value = values.isNull(position) ? EMPTY_SLICE : VARCHAR.getSlice(values, position);
                if (PLACEHOLDERS.contains(value) || (separator.isPresent() && value.indexOf(separator.get()) >= 0)) {
                    throw new TrinoException(
                            CONSTRAINT_VIOLATION,
                            "The value '%s' of the key column %s would give its row the same record key as other values do"
                                    .formatted(value.toStringUtf8(), fields.get(channel)));
                }
            }
        }
    }

    /**
     * Returns the value of {@code _hoodie_partition_path}. {@link PartitionPaths#folder} gives the folder of that.
     *
     * @param rows has a channel for each of {@link PartitionLayout#columns}
     */
    public String partitionPath(Page rows, int position) {
        List<String> texts = RecordKeys.plainTexts(layout.columns(), rows, position);
        try {
            String path = layout.path(Streams.zip(folderTexts.stream(), texts.stream(), UnaryOperator::apply)
                    .toList());
            checkArgument(!RESERVED_FOLDER.matcher(path).find(), "'%s' is no folder for a table's data", path);
            return path;
        } catch (IllegalArgumentException e) {
            throw new TrinoException(
                    INVALID_ARGUMENTS,
                    "The partition columns %s give no partition: %s".formatted(layout.columns(), e.getMessage()),
                    e);
        }
    }

    private static void checkType(ColumnReference column) {
        require(
                PartitionLayout.PLAINLY_SPELLED.contains(column.type().kind()),
                "writers spell the type of its column %s in several ways",
                column);
    }

    /** Writers disagree on decimals that Java prints with an exponent, and on the calendar of early dates. */
    private static String checkValue(ColumnReference column, @Nullable String text) {
        require(
                text == null
                        || switch (column.type().kind()) {
                            case DECIMAL -> !text.contains("E");
                            case DATE -> text.compareTo("1582-10-15") >= 0;
                            default -> true;
                        },
                "writers spell one of the values of its column %s in several ways: a date before 1582, or a decimal with an exponent",
                column);
        return text;
    }

    private static void require(boolean condition, String reason, Object... arguments) {
        if (!condition) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot tell how this Hudi table spells keys and partitions: "
                            + Strings.lenientFormat(reason, arguments));
        }
    }
}
