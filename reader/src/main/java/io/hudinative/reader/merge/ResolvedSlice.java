/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.format.cache.Retained;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.log.LogSource;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * The outcome of merging a slice's logs with its base file, as row numbers and without any column values. It does not
 * depend on the query, so queries share it, and nothing may modify it.
 *
 * @param logs the log files, at the lengths that were read
 * @param blocks the log blocks that were merged, oldest first
 * @param dead the rows of the base file that the logs replace or delete
 * @param live for each log block, the records that are current rows of the table just as they are stored
 * @param patches the rows that have to be combined from several versions
 * @param byPosition whether versions were matched by their recorded positions, and not by their keys
 * @param fill which values of a patched row are taken from other versions
 */
public record ResolvedSlice(
        List<LogFile> logs,
        List<BlockId> blocks,
        RoaringBitmap dead,
        List<RoaringBitmap> live,
        Patches patches,
        boolean byPosition,
        MergeRules.Fill fill)
        implements Retained {
    /** Identifies a log block. Unlike a file identity, it stays the same when the log is appended to. */
    public record BlockId(String logName, long offset, InstantTime instant) {
        static BlockId of(LogSource block) {
            return new BlockId(
                    block.identity().file().name(),
                    block.block().contentOffset(),
                    block.block().instant());
        }
    }

    @Override
    public long retainedBytes() {
        return 500L * logs.size()
                + 250L * blocks.size()
                + dead.getLongSizeInBytes()
                + live.stream().mapToLong(RoaringBitmap::getLongSizeInBytes).sum()
                + patches.retainedBytes();
    }

    static final class Builder {
        private final BitSet dead = new BitSet();
        private final List<BitSet> live;
        private final Patches patches = new Patches();

        Builder(int blockCount) {
            this.live = Stream.generate(BitSet::new).limit(blockCount).toList();
        }

        BitSet dead() {
            return dead;
        }

        Patches patches() {
            return patches;
        }

        void addLive(int block, int record) {
            live.get(block).set(record);
        }

        void addLive(int block, RoaringBitmap records) {
            live.get(block).or(BitSetUtil.bitsetOf(records));
        }

        long retainedBytes() {
            return dead.size() / Byte.SIZE
                    + patches.retainedBytes()
                    + live.stream().mapToLong(bits -> bits.size() / Byte.SIZE).sum();
        }

        ResolvedSlice build(List<LogFile> logs, List<BlockId> blocks, boolean byPosition, MergeRules.Fill fill) {
            List<RoaringBitmap> records =
                    live.stream().map(BitSetUtil::bitmapOf).toList();
            return new ResolvedSlice(logs, blocks, BitSetUtil.bitmapOf(dead), records, patches, byPosition, fill);
        }
    }
}
