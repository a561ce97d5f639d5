/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.sink.RowSink;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.RowType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The value that follows a row from the scan of an UPDATE, DELETE or MERGE to the sink that changes it. */
public final class RowIds {
    public static final RowType TYPE = RowType.from(List.of(
            RowType.field("route", BIGINT),
            RowType.field("bucket", BIGINT),
            RowType.field("partition", VARCHAR),
            RowType.field("file_id", VARCHAR),
            RowType.field("key", VARCHAR),
            RowType.field("sequence", VARCHAR)));

    // A group below this size may also take the partition's new rows, and so goes to the sink that has those.
    private static final long SMALL_GROUP_BYTES = WritePlan.SMALL_FILE_BYTES;

    private RowIds() {}

    /** Reads columns among which one may be the row id. */
    public static PageStream read(
            TableDefinition table,
            SliceSplit split,
            List<HudiColumnHandle> columns,
            Function<List<HudiColumnHandle>, PageStream> reader) {
        int channel = Iterables.indexOf(
                columns,
                column -> column.trinoType().equals(TYPE) && column.hidden().isPresent());
        if (channel < 0) {
            return reader.apply(columns);
        }
        boolean unique = columns.get(channel).hidden().orElseThrow() == HiddenColumn.UNIQUE_ROW_ID;
        List<ColumnReference> keyFields = table.keys().fields();
        // Where keys are exact, a lone text column is the key, and the statement mostly reads that column anyway.
        boolean plainKey = unique
                && keyFields.size() == 1
                && keyFields.getFirst().type().kind() == HudiType.Kind.STRING
                && table.keys().generator() != KeyGeneratorType.COMPLEX;
        List<HudiColumnHandle> stored = new ArrayList<>(columns);
        stored.set(
                channel, HudiColumnHandle.of(plainKey ? keyFields.getFirst() : table.column(MetaColumns.RECORD_KEY)));
        if (!unique) {
            stored.add(HudiColumnHandle.of(table.column(MetaColumns.SEQUENCE_NUMBER)));
        }
        FileSlice slice = split.slice();
        long route = route(table, split);
        return reader.apply(stored)
                .map(page -> new LazyPage(page.getPositionCount(), columns.size(), wanted -> {
                    if (wanted != channel) {
                        return page.getBlock(wanted);
                    }
                    int count = page.getPositionCount();
                    return RowBlock.fromFieldBlocks(count, new Block[] {
                        RunLengthEncodedBlock.create(BIGINT, route, count),
                        RunLengthEncodedBlock.create(BIGINT, (long) BucketLayout.bucketOf(slice.fileId()), count),
                        RowLayout.text(slice.partition(), count),
                        RowLayout.text(slice.fileId(), count),
                        page.getBlock(channel),
                        unique
                                ? RunLengthEncodedBlock.create(VARCHAR, null, count)
                                : Blocks.withNullsAs(
                                        page.getBlock(columns.size()), NullableValue.of(VARCHAR, EMPTY_SLICE))
                    });
                }));
    }

    private static long route(TableDefinition table, SliceSplit split) {
        FileSlice slice = split.slice();
        Folder folder = Folder.of(split.constants());
        List<Optional<NullableValue>> values = WritePartitioning.routingColumns(table).stream()
                .map(folder::value)
                .toList();
        if (values.stream().anyMatch(Optional::isEmpty)
                || (slice.totalBytes() >= SMALL_GROUP_BYTES && BucketLayout.bucketOf(slice.fileId()) < 0)) {
            return slice.fileId().hashCode();
        }
        List<NullableValue> known = values.stream().map(Optional::orElseThrow).toList();
        return WritePartitioning.route(
                Lists.transform(known, NullableValue::getType),
                new Page(1, known.stream().map(NullableValue::asBlock).toArray(Block[]::new)),
                0);
    }

    public static RowSink.OldRows oldRows(Block ids) {
        List<Block> fields = RowBlock.getRowFieldsFromBlock(ids);
        return new RowSink.OldRows(fields.get(2), fields.get(3), fields.get(4), fields.get(5));
    }
}
