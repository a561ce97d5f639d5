/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.metadata.table.MergeRules;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies the table's merge rules. It first reduces each key's log entries to a winner, and then settles the winner
 * against the key's base row. It tracks only where the versions are stored, and their ordering values.
 *
 * <p>A key's state is a linked chain of entries. Usually that is just the winner. Under partial updates, the losers
 * that the winner may take columns from follow it, in order of precedence. Under a custom payload class, the chain
 * holds every entry, oldest first, as only that class can merge them.
 */
final class LogEntryMerger {
    static final int BASE = -1;
    private static final int END = -1;

    private final MergeRules rules;
    private final boolean ordered;
    private final boolean custom;
    private final boolean fills;
    private final boolean valuedDeletesCanLose;

    // These are indexed by entry.
    private final IntArrayList blocks;
    private final IntArrayList records;
    private final IntArrayList successors;
    private final List<EntryKind> kinds;
    private final OrderingValues ordering;
    // These are indexed by key, and hold the first and last entry of its chain.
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
        this.valuedDeletesCanLose = rules.valuedDeletesCanLose();
        this.ordering = new OrderingValues(rules);
    }

    int keyCount() {
        return heads.size();
    }

    OrderingValues ordering() {
        return ordering;
    }

    /** Returns the key's winning entry, which is also its index in {@link #ordering}. */
    int winner(int key) {
        return heads.getInt(key);
    }

    /**
     * Adds a log entry. Entries must be added oldest first.
     *
     * @param key the number of a known key, or {@link #keyCount} for a new one
     */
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
        if (!ordered
                || alwaysWins(kind(newer))
                || (rules.ordering().old() && kind(older).inDeleteBlock())) {
            return true;
        }
        if (kind(older) == EntryKind.PLAIN_DELETE) {
            return kind(newer) != EntryKind.VALUED_DELETE && kind(newer) != EntryKind.ROUNDED_DELETE;
        }
        return alwaysWins(kind(older)) || !losesTo(newer, ordering, older);
    }

    /**
     * Returns whether the entry loses to an older version, whose ordering value is at {@code index} in {@code values}.
     */
    boolean losesTo(int entry, OrderingValues values, int index) {
        return kind(entry) == EntryKind.ROUNDED_DELETE
                ? values.inLaterMillisecond(index, ordering, entry)
                : values.compare(index, ordering, entry) > 0;
    }

    /**
     * Returns whether this kind of entry wins whatever the ordering values are. Only deletes do, and they in turn lose
     * to any later record.
     */
    private boolean alwaysWins(EntryKind kind) {
        return switch (kind) {
            case PLAIN_DELETE -> true;
            case VALUED_DELETE -> !valuedDeletesCanLose;
            case ROUNDED_DELETE -> rules.ordering() != MergeRules.Ordering.VALUES;
            case MARKED_DELETE -> rules.ordering() == MergeRules.Ordering.VALUES_EXCEPT_DELETES;
            case RECORD, PARTIAL_RECORD -> false;
        };
    }

    /** Returns whether this key's winner would lose to a base row with a greater ordering value. */
    boolean canLose(int key) {
        EntryKind winner = kind(heads.getInt(key));
        return ordered
                && switch (rules.ordering()) {
                    case OLD_VALUES -> !winner.inDeleteBlock();
                    case OLD_VALUES_AMONG_LOGS -> false;
                    default -> !alwaysWins(winner);
                };
    }

    /**
     * Settles a key against its base row, and returns whether that row is dead. A dead row is left out of the base
     * file's scan, though it may still supply columns to a patched row.
     */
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

    /** Adds the outcome for each key to the result: a live log record, a chain to be patched, or nothing. */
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

    /**
     * Returns whether a record that loses may still fill the winner's missing columns. Before table version 9,
     * Debezium's payload class drops such a record entirely.
     */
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
