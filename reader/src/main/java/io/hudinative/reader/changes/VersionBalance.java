/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.changes;

import static io.airlift.slice.SizeOf.sizeOf;

import io.hudinative.reader.key.KeyTable;
import io.trino.spi.block.VariableWidthBlock;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import jakarta.annotation.Nullable;

/**
 * Counts the versions of each key's rows: minus one for each row before a commit, and plus one for each row after it. A
 * version that ends below zero was removed by the commit, and one that ends above zero was added.
 */
final class VersionBalance {
    private static final int END = -1;

    private final KeyTable keys = new KeyTable(1024);

    // These are indexed by key. The head is the start of a linked list of the key's versions. A key can have more than
    // two, because Hudi's inserts may repeat a key.
    private final IntArrayList heads = new IntArrayList();
    private int[] preimages;
    private int[] postimages;

    // These are indexed by version.
    private final LongArrayList fingerprints = new LongArrayList();
    private final IntArrayList balances = new IntArrayList();
    private final IntArrayList successors = new IntArrayList();

    void count(VariableWidthBlock keyBlock, int position, long hash, long fingerprint, boolean after) {
        int key = keys.add(keyBlock, position, hash);
        if (key == heads.size()) {
            heads.add(END);
        }
        int version = find(key, fingerprint);
        if (version == END) {
            version = fingerprints.size();
            fingerprints.add(fingerprint);
            balances.add(0);
            successors.add(heads.set(key, version));
        }
        balances.set(version, balances.getInt(version) + (after ? 1 : -1));
    }

    /** Pairs the removed and added versions of each key as updates. Unpaired versions are deletes and inserts. */
    void settle() {
        preimages = new int[heads.size()];
        for (int key = 0; key < preimages.length; key++) {
            int lost = 0;
            int gained = 0;
            for (int version = heads.getInt(key); version != END; version = successors.getInt(version)) {
                lost += Math.max(0, -balances.getInt(version));
                gained += Math.max(0, balances.getInt(version));
            }
            preimages[key] = Math.min(lost, gained);
        }
        postimages = preimages.clone();
    }

    boolean changed(boolean after) {
        return balances.intStream().anyMatch(balance -> after ? balance > 0 : balance < 0);
    }

    /**
     * Returns the change that a row of the given state represents, or null if it is unchanged. Each change is returned
     * only once, even if the state has several identical rows.
     */
    @Nullable
    ChangeType take(VariableWidthBlock keyBlock, int position, long hash, long fingerprint, boolean after) {
        int key = keys.find(keyBlock, position, hash);
        int version = key == KeyTable.ABSENT ? END : find(key, fingerprint);
        int sign = after ? 1 : -1;
        if (version == END || Integer.signum(balances.getInt(version)) != sign) {
            return null;
        }
        balances.set(version, balances.getInt(version) - sign);
        return ChangeType.of(after, (after ? postimages : preimages)[key]-- > 0);
    }

    private int find(int key, long fingerprint) {
        int version = heads.getInt(key);
        while (version != END && fingerprints.getLong(version) != fingerprint) {
            version = successors.getInt(version);
        }
        return version;
    }

    long retainedBytes() {
        return keys.retainedBytes() + 3 * sizeOf(heads.elements()) + 2 * sizeOf(fingerprints.elements());
    }
}
