/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.metadata.table.MergeRules;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;

/**
 * Folds log entries per key, and then settles each key against its base row.
 *
 * <p>A key's state is a chain of entries. Mostly that is one entry, the winner. Where the winner takes fields from the
 * losers they follow it, in the order in which they are asked. Under a payload class it is all entries, oldest first.
 */
final class LogEntryMerger {
    static final int BASE = -1;
    private static final int END = -1;

    private final MergeRules rules;
    private final boolean ordered;
    private final boolean custom;
    private final boolean fills;

    // Per entry.
    private final IntArrayList blocks;
    private final IntArrayList records;
    private final IntArrayList successors;
    private final List<EntryKind> kinds;
    private final OrderingValues ordering;
    // Per key.
    private final IntArrayList heads;
    private final IntArrayList tails;

    LogEntryMerger(MergeRules rules, MergeRules.Fill fill, int expectedEntries) {
        this.blocks = new IntArrayList(expectedEntries);
        this.records = new IntArrayList(expectedEntries);
        this.successors = new IntArrayList(expectedEntries);
        this.kinds = new ArrayList<>(expectedEntries);
        this.heads = new IntArrayList(expectedEntries);
        this.tails = new IntArrayList(expectedEntries);
        this.rules = rules;
        this.custom = rules.payloadClass().isPresent();
        this.ordered = !rules.orderingFields().isEmpty() && !custom;
        this.fills = fill != MergeRules.Fill.NONE;
        this.ordering = new OrderingValues(rules);
    }

    int keyCount() {
        return heads.size();
    }

    OrderingValues ordering() {
        return ordering;
    }

    /** The entry that leads a key, as an index into {@link #ordering}. */
    int winner(int key) {
        return heads.getInt(key);
    }

    /** @param key a known key's number, or {@link #keyCount} for a new one */
    void add(int key, int block, int record, EntryKind kind, Block[] orderingColumns, int position) {
        int entry = newEntry(block, record, kind);
        if (ordered) {
            ordering.add(orderingColumns, position);
        }
        if (key == heads.size()) {
            heads.add(entry);
            tails.add(entry);
        } else if (custom) {
            append(key, entry);
        } else if (newerWins(heads.getInt(key), entry)) {
            lead(key, entry);
        } else if (takesFromLate(tails.getInt(key), entry)) {
            append(key, entry);
        }
    }

    private boolean newerWins(int older, int newer) {
        if (!ordered || alwaysWins(kind(newer))) {
            return true;
        }
        if (kind(older) == EntryKind.PLAIN_DELETE) {
            return kind(newer) != EntryKind.VALUED_DELETE && kind(newer) != EntryKind.ROUNDED_DELETE;
        }
        return alwaysWins(kind(older)) || !losesTo(newer, ordering, older);
    }

    /** Whether an older version, whose value is in that list, has the greater ordering value. */
    boolean losesTo(int entry, OrderingValues values, int index) {
        return kind(entry) == EntryKind.ROUNDED_DELETE
                ? values.inLaterMillisecond(index, ordering, entry)
                : values.compare(index, ordering, entry) > 0;
    }

    /** Such a delete also loses to whatever follows it. */
    private boolean alwaysWins(EntryKind kind) {
        return switch (kind) {
            case PLAIN_DELETE -> true;
            case VALUED_DELETE, ROUNDED_DELETE -> rules.ordering() != MergeRules.Ordering.VALUES;
            case MARKED_DELETE -> rules.ordering() == MergeRules.Ordering.VALUES_EXCEPT_DELETES;
            case RECORD, PARTIAL_RECORD -> false;
        };
    }

    /** Whether a base row with a greater ordering value would beat this key's winner. */
    boolean canLose(int key) {
        return ordered && !alwaysWins(kind(heads.getInt(key)));
    }

    /** Returns whether the base row is dead, that is, not to be returned as it stands. */
    boolean settle(int key, int row, boolean baseWins) {
        int head = heads.getInt(key);
        if (custom || (baseWins && fills && !kind(head).delete() && fillsFromLate())) {
            int base = newEntry(BASE, row, EntryKind.RECORD);
            successors.set(base, head);
            heads.set(key, base);
            return true;
        }
        if (baseWins) {
            heads.set(key, END);
            return false;
        }
        if (incomplete(tails.getInt(key))) {
            append(key, newEntry(BASE, row, EntryKind.RECORD));
        }
        return true;
    }

    /** Hands over what is left of each key. */
    void finish(ResolvedSlice.Builder result) {
        for (int key = 0; key < heads.size(); key++) {
            int head = heads.getInt(key);
            if (head == END || (kind(head).delete() && !custom)) {
                continue;
            }
            if (successors.getInt(head) == END && !custom) {
                result.addLive(blocks.getInt(head), records.getInt(head));
                continue;
            }
            for (int entry = head; entry != END; entry = successors.getInt(entry)) {
                result.patches().addSource(blocks.getInt(entry), records.getInt(entry), kind(entry));
            }
            result.patches().endPatch();
        }
    }

    private void lead(int key, int entry) {
        if (incomplete(entry) && !kind(heads.getInt(key)).delete()) {
            successors.set(entry, heads.getInt(key));
        } else {
            tails.set(key, entry);
        }
        heads.set(key, entry);
    }

    private boolean takesFromLate(int tail, int late) {
        return incomplete(tail) && !kind(late).delete() && fillsFromLate();
    }

    /** Before table version 9, Debezium's payload drops a late record whole. */
    private boolean fillsFromLate() {
        return rules.ordering() != MergeRules.Ordering.VALUES_EXCEPT_DELETE_BLOCKS;
    }

    private boolean incomplete(int entry) {
        return kind(entry) == EntryKind.PARTIAL_RECORD || (fills && kind(entry) == EntryKind.RECORD);
    }

    private void append(int key, int entry) {
        successors.set(tails.getInt(key), entry);
        tails.set(key, entry);
    }

    private int newEntry(int block, int record, EntryKind kind) {
        blocks.add(block);
        records.add(record);
        successors.add(END);
        kinds.add(kind);
        return kinds.size() - 1;
    }

    private EntryKind kind(int entry) {
        return kinds.get(entry);
    }

    long retainedBytes() {
        return 4 * sizeOf(blocks.elements()) + 2 * sizeOf(heads.elements()) + ordering.retainedBytes();
    }
}
