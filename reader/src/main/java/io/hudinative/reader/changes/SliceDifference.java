/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.changes;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.airlift.slice.Slices;
import io.airlift.slice.XxHash64;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyPass;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Derives a commit's changes by comparing a file group's merged rows before and after it. This works for any table,
 * including one without CDC files.
 *
 * <p>Both states are read twice. The first read takes only keys and version fingerprints, and counts them in a
 * {@link VersionBalance}. The second returns the wanted columns of the versions that exist in only one state.
 */
final class SliceDifference {
    static final String SLICES_COMPARED = "slicesCompared";

    private static final int BYTES_PER_ROW = 150;

    private final ChangeImages images;
    private final ReadContext context;
    private final RecordKeyColumn keyColumn;
    // The columns that make up the record key, followed by the columns that tell the versions of a row apart.
    private final List<ColumnReference> columns;
    private final List<Type> versionTypes;
    private final List<KeyPass> passes;
    // A lookup may return rows of other keys, and not the same ones in both states. Those would look like changes, so
    // only these keys are counted.
    private final Optional<KeyTable> wanted;

    private SliceDifference(ChangeImages images, SliceReader.Versions before, SliceReader.Versions after) {
        this.images = images;
        this.context = images.context();
        TableDefinition table = context.definition();
        this.keyColumn = new RecordKeyColumn(table.keys());
        boolean mixesVersions = table.merge().fill() != MergeRules.Fill.NONE
                || table.merge().computesValues()
                || before.anyPartial()
                || after.anyPartial();
        // The commit time and the sequence number identify a version. But a row that is combined from several versions
        // can change while both stay the same, so such rows are compared by all their values.
        List<ColumnReference> versionColumns = table.keys().stored() && !mixesVersions
                ? List.of(table.column(MetaColumns.COMMIT_TIME), table.column(MetaColumns.SEQUENCE_NUMBER))
                : table.columns().stream()
                        .filter(column -> !MetaColumns.contains(column.root().name())
                                || column.root().name().equals(MetaColumns.COMMIT_TIME))
                        .toList();
        this.columns = ImmutableList.copyOf(Iterables.concat(keyColumn.columns(), versionColumns));
        this.versionTypes = Blocks.types(versionColumns);
        this.passes = KeyPass.split(
                BYTES_PER_ROW
                        * images.keys().map(keys -> (long) keys.size()).orElse(Math.max(before.count(), after.count())),
                context.options().mergeMemoryBytes());
        this.wanted = images.keys().map(keys -> KeyTable.of(Lists.transform(keys, Slices::utf8Slice)));
    }

    static PageStream read(ChangeImages images) {
        ReadContext context = images.context();
        context.table().counters().add(SLICES_COMPARED, 1);
        SliceDifference difference = new SliceDifference(
                images,
                SliceReader.countVersions(context, images.slice(false)),
                SliceReader.countVersions(context, images.slice(true)));
        return PageStream.concat(Lists.transform(difference.passes, pass -> () -> difference.read(pass)));
    }

    private PageStream read(KeyPass pass) {
        VersionBalance balance = new VersionBalance();
        Reservation memory = context.reserve(SliceDifference.class);
        return PageStream.concat(List.of(
                        () -> {
                            count(false, pass, balance, memory);
                            count(true, pass, balance, memory);
                            balance.settle();
                            return changedRows(false, balance);
                        },
                        () -> changedRows(true, balance)))
                .onClose(memory::close);
    }

    private void count(boolean after, KeyPass pass, VersionBalance balance, Reservation memory) {
        SliceRequest request = new SliceRequest(
                images.slice(after), SlicePart.WHOLE, columns, TupleDomain.all(), images.keys(), Optional.empty());
        SliceReader.open(context, request).forEach(page -> {
            VariableWidthBlock keys = keyColumn.keys(page);
            long[] fingerprints = fingerprints(page);
            for (int position = 0; position < fingerprints.length; position++) {
                long hash = RecordKeyColumn.hash(keys, position);
                if (pass.includes((int) hash)
                        && (wanted.isEmpty() || wanted.get().find(keys, position) != KeyTable.ABSENT)) {
                    balance.count(keys, position, hash, fingerprints[position], after);
                }
            }
            memory.setBytes(balance.retainedBytes());
        });
    }

    private PageStream changedRows(boolean after, VersionBalance balance) {
        if (!balance.changed(after)) {
            return PageStream.EMPTY;
        }
        return images.read(after, columns, images.keys(), page -> {
            VariableWidthBlock keys = keyColumn.keys(page);
            long[] versions = fingerprints(page);
            ChangeType[] types = new ChangeType[versions.length];
            Arrays.setAll(types, row -> balance.take(keys, row, RecordKeyColumn.hash(keys, row), versions[row], after));
            return types;
        });
    }

    private long[] fingerprints(SourcePage page) {
        long[] fingerprints = new long[page.getPositionCount()];
        int first = columns.size() - versionTypes.size();
        for (int column = 0; column < versionTypes.size(); column++) {
            long[] hashes = Blocks.hashes(versionTypes.get(column), page.getBlock(first + column));
            Arrays.setAll(fingerprints, position -> XxHash64.hash(fingerprints[position]) + hashes[position]);
        }
        return fingerprints;
    }
}
