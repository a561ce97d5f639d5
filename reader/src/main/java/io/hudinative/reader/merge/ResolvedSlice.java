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
 * What a slice's logs do to it. This does not depend on the query, so queries share it.
 *
 * @param logs at the lengths that were read
 * @param live for each log block, its records that are rows of the table as they stand
 * @param fill the rule by which patches are filled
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
    /** It stays the same when the log is appended to. */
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
