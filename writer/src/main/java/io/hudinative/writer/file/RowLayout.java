/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.file;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.parquet.ParquetSchema;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.AvroTypes;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;

/**
 * The channels of the pages inside the writer. A stored row has its commit time, its sequence number and its record key,
 * and then the table's own columns in the order of the Avro schema. The other two meta columns are the same for a whole file.
 */
public final class RowLayout {
    public static final int TIME = 0;
    public static final int SEQUENCE = 1;
    public static final int KEY = 2;
    public static final int DATA = 3;

    private final Schema avro;
    private final HudiType fileType;
    private final ParquetSchema parquet;
    private final List<ColumnReference> columns;
    private final Map<String, Integer> positions;

    /** This fails if the schema has a type that we cannot write. */
    public RowLayout(TableDefinition definition, String schema) {
        Schema declared = AvroSchemas.parse(schema);
        Schema text = Schema.createUnion(Schema.create(Schema.Type.NULL), Schema.create(Schema.Type.STRING));
        this.avro = Schema.createRecord(
                declared.getName(),
                declared.getDoc(),
                declared.getNamespace(),
                false,
                Stream.concat(
                                MetaColumns.STANDARD.stream()
                                        .map(name -> new Schema.Field(name, text, "", JsonProperties.NULL_VALUE)),
                                declared.getFields().stream()
                                        .filter(field -> !MetaColumns.contains(field.name()))
                                        .map(field -> new Schema.Field(field, field.schema())))
                        .toList());
        this.fileType = AvroTypes.of(avro);
        this.positions = avro.getFields().stream().collect(toImmutableMap(Schema.Field::name, Schema.Field::pos));
        this.parquet = ParquetSchema.of(avro, fileType);
        this.columns = fileType.fields().stream()
                .filter(field -> !field.name().equals(MetaColumns.PARTITION_PATH)
                        && !field.name().equals(MetaColumns.FILE_NAME))
                .map(field -> ColumnReference.of(
                        definition.schema().field(field.name()).orElseThrow()))
                .toList();
        definition.columns().stream()
                .filter(column -> fileType.field(column.root().name()).isEmpty())
                .findFirst()
                .ifPresent(column -> {
                    throw new TrinoException(
                            NOT_SUPPORTED, "Cannot write to a Hudi table whose schema lacks its column " + column);
                });
    }

    /** Returns the schema of a file, which has all five meta columns. */
    public Schema avro() {
        return avro;
    }

    public HudiType fileType() {
        return fileType;
    }

    public ParquetSchema parquet() {
        return parquet;
    }

    /** Returns the column of each channel. */
    public List<ColumnReference> columns() {
        return columns;
    }

    public List<ColumnReference> dataColumns() {
        return columns.subList(DATA, columns.size());
    }

    /** Returns some columns of the rows. They may be fields of structs. */
    public Page select(Page rows, List<ColumnReference> wanted) {
        return new Page(
                rows.getPositionCount(),
                wanted.stream().map(column -> values(rows::getBlock, column)).toArray(Block[]::new));
    }

    /** Returns a column or a field of one, given the block of each channel. */
    Block values(IntFunction<Block> channels, ColumnReference column) {
        HudiField field = fileType.field(column.root().name()).orElseThrow();
        int index = positions.get(field.name());
        Block values = channels.apply(index < DATA ? index : index - 2);
        for (HudiField step : column.path().subList(1, column.depth() + 1)) {
            List<HudiField> siblings = field.type().fields();
            field = field.type().field(step.name()).orElseThrow();
            values = RowBlock.getRowFieldsFromBlock(values).get(siblings.indexOf(field));
        }
        return values;
    }

    Page toFile(Page rows, String partition, String fileName) {
        int count = rows.getPositionCount();
        Block[] blocks = new Block[rows.getChannelCount() + 2];
        Arrays.setAll(blocks, channel -> switch (channel) {
            case TIME, SEQUENCE, KEY -> rows.getBlock(channel);
            case DATA -> text(partition, count);
            case DATA + 1 -> text(fileName, count);
            default -> rows.getBlock(channel - 2);
        });
        return new Page(count, blocks);
    }

    public static Block text(String value, int count) {
        return RunLengthEncodedBlock.create(VARCHAR, utf8Slice(value), count);
    }

    /** Returns the rows with other blocks in their first channels. */
    public static Page withFirst(Page rows, Block... first) {
        Block[] blocks = new Block[rows.getChannelCount()];
        Arrays.setAll(blocks, channel -> channel < first.length ? first[channel] : rows.getBlock(channel));
        return new Page(rows.getPositionCount(), blocks);
    }

    /** Returns a text of a meta column, with null as the empty text. */
    public static Slice meta(Page rows, int channel, int position) {
        Block values = rows.getBlock(channel);
        return values.isNull(position) ? EMPTY_SLICE : VARCHAR.getSlice(values, position);
    }

    public static Page take(Page rows, IntArrayList positions) {
        return positions.size() == rows.getPositionCount()
                ? rows
                : rows.getPositions(positions.toIntArray(), 0, positions.size());
    }
}
