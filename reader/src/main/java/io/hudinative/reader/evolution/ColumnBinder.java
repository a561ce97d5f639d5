/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MILLIS;
import static java.lang.Math.floorDiv;

import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.schema.MicrosLabel;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.RowPlace;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.RowBlock;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Matches the table's columns with the fields of one base file or log block. Hudi does not rewrite files when the
 * schema changes, so a column may be missing from the file, have an older name, or have a narrower type.
 *
 * @param instant the commit that wrote the file, which determines the names that its columns had
 */
public record ColumnBinder(
        TableDefinition table, String partition, InstantTime instant, HudiType fileType, LegacyCalendar calendar) {

    public ColumnBinder {
        instant = table.history().namesOf(fileType, instant, table.schema());
    }

    /** The type to read from the file, and the conversion from it to the table's type, if one is needed. */
    private record Plan(HudiType stored, Optional<UnaryOperator<Block>> conversion) {
        Block apply(Block block) {
            return conversion.isPresent() ? conversion.get().apply(block) : block;
        }
    }

    public boolean has(ColumnReference column) {
        return fileType.field(table.history().asWritten(column.root(), instant).name())
                .isPresent();
    }

    public List<ColumnBinding> bind(List<ColumnReference> columns) {
        return columns.stream().map(this::bind).toList();
    }

    private ColumnBinding bind(ColumnReference column) {
        HudiField wanted = column.root();
        HudiField written = table.history().asWritten(wanted, instant);
        Optional<HudiField> field = fileType.field(written.name());
        if (field.isEmpty()) {
            NullableValue value = table.partitioning().columns().contains(column)
                    ? folderValue(column)
                    : valueOf(column.type(), Blocks.dereference(DeclaredDefaults.of(wanted), column.depth()));
            boolean rowNumber = RowPlace.of(column)
                    .filter(place -> place != RowPlace.LOG_BLOCK)
                    .isPresent();
            return new ColumnBinding(Optional.empty(), Optional.empty(), 0, value, rowNumber);
        }
        Plan plan = plan(wanted.type(), written.type(), field.get().type(), wanted.name());
        return new ColumnBinding(
                Optional.of(field.get().withType(plan.stored())),
                table.partitioning().drops(column) && column.depth() == 0
                        ? Optional.of(block -> Blocks.withNullsAs(plan.apply(block), folderValue(column)))
                        : plan.conversion(),
                column.depth(),
                NullableValue.asNull(BIGINT),
                false);
    }

    private NullableValue folderValue(ColumnReference column) {
        PartitionLayout layout = table.partitioning();
        return layout.values(partition).get(layout.columns().indexOf(column)).value();
    }

    private static NullableValue valueOf(HudiType type, Block single) {
        Type trinoType = TrinoTypes.of(type);
        return new NullableValue(trinoType, TypeUtils.readNativeValue(trinoType, single, 0));
    }

    /** @param written the wanted type, but with the names that its fields had when the file was written */
    private Plan plan(HudiType wanted, HudiType written, HudiType stored, String name) {
        if (wanted.kind() == HudiType.Kind.VARIANT && stored.namedFields()) {
            return new Plan(physical(stored), Optional.of(Variants.fromStruct(physical(stored))));
        }
        if (wanted.kind() == HudiType.Kind.VECTOR && physical(stored).kind() == HudiType.Kind.BYTES) {
            return new Plan(physical(stored), Optional.of(Vectors.fromBytes(wanted)));
        }
        if (!wanted.nested() && !physical(stored).nested()) {
            MicrosLabel label = microsLabel(stored, wanted);
            return label != MicrosLabel.RIGHT
                    ? millisOrMicros(wanted, stored, label, name)
                    : scalar(wanted, relabel(physical(stored), wanted), name);
        }
        if (wanted.kind() == HudiType.Kind.STRUCT && stored.namedFields()) {
            return struct(wanted, written, stored, name);
        }
        if (wanted.kind() != stored.kind()) {
            throw ScalarConversions.incompatible(stored, wanted, name);
        }
        List<Plan> children = IntStream.range(0, wanted.fields().size())
                .mapToObj(index -> plan(wanted.child(index), written.child(index), stored.child(index), name))
                .toList();
        boolean list = wanted.kind() == HudiType.Kind.LIST;
        HudiType read = list
                ? HudiType.list(children.getFirst().stored())
                : HudiType.map(children.get(0).stored(), children.get(1).stored());
        if (children.stream().allMatch(child -> child.conversion().isEmpty())) {
            return new Plan(read, Optional.empty());
        }
        Type type = TrinoTypes.of(wanted);
        return new Plan(
                read,
                Optional.of(block -> list
                        ? Blocks.withElements(block, children.getFirst()::apply)
                        : Blocks.withEntries(block, (MapType) type, children.get(0)::apply, children.get(1)::apply)));
    }

    private Plan scalar(HudiType wanted, HudiType stored, String name) {
        Optional<UnaryOperator<Block>> rebase = calendar.rebase(stored);
        Optional<UnaryOperator<Block>> promote = ScalarConversions.between(stored, wanted, name);
        if (rebase.isPresent() && promote.isPresent()) {
            return new Plan(
                    stored,
                    Optional.of(block -> promote.get().apply(rebase.get().apply(block))));
        }
        return new Plan(stored, rebase.or(() -> promote));
    }

    private MicrosLabel microsLabel(HudiType stored, HudiType wanted) {
        if (stored.kind() != HudiType.Kind.TIMESTAMP_MICROS
                || wanted.kind() != HudiType.Kind.TIMESTAMP_MILLIS
                || stored.precision() == ParquetColumn.NANOSECONDS) {
            return MicrosLabel.RIGHT;
        }
        MicrosLabel ofTable = table.history().microsLabel();
        return stored.precision() == ParquetColumn.MICROSECONDS ? ofTable.besideTrueMicros() : ofTable;
    }

    /**
     * Reads a millisecond column from a file that labels it as microseconds, as some Hudi releases did by mistake.
     * Rewriting such a file copies its numbers unchanged, so one file can hold both units, and {@link MicrosLabel}
     * decides for each value.
     */
    private Plan millisOrMicros(HudiType wanted, HudiType stored, MicrosLabel label, String name) {
        Plan millis = scalar(wanted, wanted, name);
        UnaryOperator<Block> toMillis = ScalarConversions.perValue(TIMESTAMP_MILLIS, (block, position, out) -> {
            long value = TIMESTAMP_MICROS.getLong(block, position);
            TIMESTAMP_MILLIS.writeLong(out, 1000 * (label.isMillis(value) ? value : floorDiv(value, 1000)));
        });
        return new Plan(stored, Optional.of(block -> millis.apply(toMillis.apply(block))));
    }

    /**
     * Returns the table's type if the file stores the same numbers under another logical type. For example, some Hudi
     * releases wrote local timestamps as plain longs.
     */
    private static HudiType relabel(HudiType stored, HudiType wanted) {
        boolean relabel = switch (stored.kind()) {
            case LONG -> wanted.kind().timestamp() || wanted.kind() == HudiType.Kind.TIME_MICROS;
            case INT -> wanted.kind() == HudiType.Kind.DATE || wanted.kind() == HudiType.Kind.TIME_MILLIS;
            default -> stored.kind().timestamp() && wanted.kind() == HudiType.Kind.LONG;
        };
        return relabel ? wanted : stored;
    }

    private Plan struct(HudiType wanted, HudiType written, HudiType stored, String name) {
        List<HudiField> read = new ArrayList<>();
        List<BiFunction<Block, List<Block>, Block>> fields = new ArrayList<>();
        boolean unchanged = true;
        for (int index = 0; index < wanted.fields().size(); index++) {
            HudiField field = wanted.fields().get(index);
            Optional<HudiField> source =
                    stored.field(written.fields().get(index).name());
            if (source.isPresent()) {
                Plan plan =
                        plan(field.type(), written.child(index), source.get().type(), name + "." + field.name());
                int channel = read.size();
                read.add(source.get().withType(plan.stored()));
                fields.add((_, blocks) -> plan.apply(blocks.get(channel)));
                unchanged &= plan.conversion().isEmpty();
            } else {
                NullableValue value = valueOf(field.type(), DeclaredDefaults.of(field));
                fields.add((struct, _) -> unlessNull(struct, value));
                unchanged = false;
            }
        }
        if (read.isEmpty()) {
            // The file has none of the wanted fields, but one must be read to tell the rows where the struct is null.
            HudiField any = stored.fields().getFirst();
            read.add(any.withType(physical(any.type())));
        }
        if (unchanged) {
            return new Plan(HudiType.struct(read), Optional.empty());
        }
        return new Plan(HudiType.struct(read), Optional.of(block -> {
            List<Block> blocks = RowBlock.getRowFieldsFromBlock(block);
            Block[] converted =
                    fields.stream().map(field -> field.apply(block, blocks)).toArray(Block[]::new);
            return Blocks.withNullsOf(block, RowBlock.fromFieldBlocks(block.getPositionCount(), converted));
        }));
    }

    private static Block unlessNull(Block struct, NullableValue value) {
        if (value.isNull() || !struct.mayHaveNull()) {
            return Blocks.constant(value, struct.getPositionCount());
        }
        int[] ids = IntStream.range(0, struct.getPositionCount())
                .map(position -> struct.isNull(position) ? 1 : 0)
                .toArray();
        return DictionaryBlock.create(
                ids.length,
                TypeUtils.writeNativeValue(value.getType(), value.getValue()).copyWithAppendedNull(),
                ids);
    }

    /** Returns the type as it is stored, with each vector as bytes and each variant as a struct. */
    private static HudiType physical(HudiType type) {
        if (type.kind() == HudiType.Kind.VECTOR) {
            return HudiType.of(HudiType.Kind.BYTES);
        }
        List<HudiField> fields = type.fields().stream()
                .map(field -> field.withType(physical(field.type())))
                .toList();
        return type.namedFields() ? HudiType.struct(fields) : type.withFields(fields);
    }
}
