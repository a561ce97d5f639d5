/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.key.KeyPass;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the record keys that a partition has twice, and those that the record index lacks or misplaces. The record
 * index is Hudi's map from each key to the file group that holds its row.
 */
final class RecordKeyCheck {
    private static final int BYTES_PER_KEY = 200;

    private final Snapshot snapshot;
    private final ReadContext context;
    // A lookup of many keys reads most of the index, so keys are gathered for one lookup until the memory is full.
    private ListMultimap<FileSlice, String> unchecked = ArrayListMultimap.create();

    RecordKeyCheck(Snapshot snapshot, ReadContext context) {
        this.snapshot = snapshot;
        this.context = context;
    }

    Stream<Finding> run(String partition) {
        RecordKeys keys = snapshot.definition().keys();
        if (!keys.stored() && keys.fields().isEmpty()) {
            return Stream.empty();
        }
        List<FileSlice> slices = snapshot.slices(partition).slices();
        long rows = slices.stream().mapToLong(this::mostRows).sum();
        return KeyPass.split(1 + rows * BYTES_PER_KEY, context.options().mergeMemoryBytes()).stream()
                .flatMap(pass -> {
                    KeyTable seen = new KeyTable(1024);
                    return slices.stream()
                            .flatMap(slice -> Finding.orDamage(partition, () -> check(slice, pass, seen)));
                });
    }

    /**
     * Returns an upper bound of the slice's rows. An unreadable slice counts as empty, as the check reports it later.
     */
    private long mostRows(FileSlice slice) {
        return StorageErrors.whenReadable(
                        () -> SliceReader.countVersions(context, slice).count())
                .orElse(0L);
    }

    private Stream<Finding> check(FileSlice slice, KeyPass pass, KeyTable seen) {
        RecordKeyColumn column = new RecordKeyColumn(snapshot.definition().keys());
        List<Finding> findings = new ArrayList<>();
        List<String> fresh = new ArrayList<>();
        try (PageStream pages = SliceReader.open(context, SliceRequest.whole(slice, column.columns()))) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                VariableWidthBlock keys = column.keys(page);
                for (int position = 0; position < keys.getPositionCount(); position++) {
                    long hash = RecordKeyColumn.hash(keys, position);
                    if (!pass.includes((int) hash)) {
                        continue;
                    }
                    String key = keys.getSlice(position).toStringUtf8();
                    int known = seen.size();
                    if (seen.add(keys, position, hash) < known) {
                        findings.add(Finding.ofKey(
                                Finding.Kind.KEY_DUPLICATED, slice, key, "another row of the partition has this key"));
                    } else {
                        fresh.add(key);
                    }
                }
            }
        }
        unchecked.putAll(slice, fresh);
        boolean full =
                (long) unchecked.size() * BYTES_PER_KEY > context.options().mergeMemoryBytes();
        return full ? Stream.concat(findings.stream(), checkIndex()) : findings.stream();
    }

    /** Looks up the keys that have been read since the last call, and reports those that the record index has wrong. */
    Stream<Finding> checkIndex() {
        ListMultimap<FileSlice, String> keys = unchecked;
        unchecked = ArrayListMultimap.create();
        Optional<RecordIndex> index =
                snapshot.currentIndex(RecordIndex.PARTITION).map(RecordIndex::new);
        if (index.isEmpty() || keys.isEmpty() || !snapshot.definition().keys().stored()) {
            return Stream.empty();
        }
        Map<String, RecordIndex.FileGroup> global =
                index.get().partitioned() ? Map.of() : index.get().lookup(keys.values());
        return keys.asMap().entrySet().stream().flatMap(entry -> {
            FileSlice slice = entry.getKey();
            Map<String, RecordIndex.FileGroup> groups = index.get().partitioned()
                    ? index.get().lookup(slice.partition(), entry.getValue()).orElse(Map.of())
                    : global;
            RecordIndex.FileGroup actual = new RecordIndex.FileGroup(slice.partition(), slice.fileId());
            return entry.getValue().stream()
                    .filter(key -> !actual.equals(groups.get(key)))
                    .map(key -> {
                        RecordIndex.FileGroup group = groups.get(key);
                        if (group == null) {
                            return Finding.ofKey(Finding.Kind.KEY_LOST, slice, key, "the record index lacks it");
                        }
                        String detail = "the record index has it in file group "
                                + StoredFile.join(group.partition(), group.fileId());
                        return Finding.ofKey(Finding.Kind.KEY_MISPLACED, slice, key, detail);
                    });
        });
    }
}
