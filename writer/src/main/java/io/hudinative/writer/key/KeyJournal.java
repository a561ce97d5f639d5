/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.key;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.file.TaskFiles;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Notes what one task does to record keys, and to the values that secondary indexes hold. Its threads share it. */
public final class KeyJournal {
    private final WritePlan plan;
    private final RowLayout layout;
    private final boolean notesKeys;
    private final RunBuilder keys;
    private final Map<KeyIndex, RunBuilder> secondary;

    public KeyJournal(TaskFiles files) {
        this.plan = files.plan();
        this.layout = files.layout();
        this.notesKeys = plan.recordIndex().isPresent() || (plan.keyed() && plan.action() != Action.CLUSTERING);
        this.keys = new RunBuilder(files, keyIndex(plan));
        this.secondary = Maps.toMap(plan.secondaryIndexes(), index -> new RunBuilder(files, index));
    }

    /** A table without a record index needs the events too, in order to find repeated keys. */
    public static KeyIndex keyIndex(WritePlan plan) {
        return plan.recordIndex().orElse(new KeyIndex(RecordIndex.PARTITION, 4, Optional.empty(), false));
    }

    /** Returns the record key and then the columns of the secondary indexes, which {@link #noteValues} needs. */
    public List<ColumnReference> indexedColumns() {
        return Stream.concat(
                        Stream.of(layout.columns().get(RowLayout.KEY)),
                        secondary.keySet().stream().map(index -> index.column().orElseThrow()))
                .toList();
    }

    public void note(Slice key, KeyEvent.Kind kind, RecordIndex.FileGroup group) {
        note(KeyEvent.of(key, kind, group));
    }

    /** Notes the keys of rows that were written to the group. */
    public void noteKeys(Page rows, KeyEvent.Kind kind, RecordIndex.FileGroup group) {
        RowOrder order = new RowOrder(plan.definition());
        Block[] values = order.values(layout, rows);
        for (int position = 0; position < rows.getPositionCount(); position++) {
            note(new KeyEvent(
                    RowLayout.meta(rows, RowLayout.KEY, position),
                    kind,
                    group,
                    RowLayout.meta(rows, RowLayout.SEQUENCE, position),
                    order.of(values, position)));
        }
    }

    /** Notes the indexed values of whole rows that were written or removed. */
    public void noteRows(Page rows, KeyEvent.Kind kind, RecordIndex.FileGroup group) {
        if (!secondary.isEmpty() && plan.action() != Action.CLUSTERING) {
            noteValues(layout.select(rows, indexedColumns()), kind, group);
        }
    }

    /** @param values begins with the {@link #indexedColumns} */
    public void noteValues(Page values, KeyEvent.Kind kind, RecordIndex.FileGroup group) {
        List<ColumnReference> columns = indexedColumns();
        for (int position = 0; position < values.getPositionCount() && !secondary.isEmpty(); position++) {
            Iterator<String> texts =
                    RecordKeys.plainTexts(columns, values, position).iterator();
            String key = texts.next();
            secondary.forEach((index, run) -> {
                String value = texts.next();
                // Version 1 of the index leaves nulls out.
                if (value != null || index.routedByValue()) {
                    String entry = SecondaryIndex.entryKey(value, key);
                    run.add(
                            KeyEvent.of(utf8Slice(entry), kind, group),
                            index.routedByValue() ? SecondaryIndex.prefix(value) : entry);
                }
            });
        }
    }

    /** Stores what is left, and returns all runs so far. */
    public List<KeyRun> finish() {
        return Stream.concat(Stream.of(keys), secondary.values().stream())
                .flatMap(builder -> builder.finish().stream())
                .toList();
    }

    private void note(KeyEvent event) {
        if (notesKeys) {
            keys.add(event, event.key().toStringUtf8());
        }
    }
}
