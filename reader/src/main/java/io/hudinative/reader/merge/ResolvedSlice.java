/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.hudinative.metadata.cache.CacheKey;
import io.hudinative.metadata.cache.Retained;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.LogFile;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.reader.ReadContext;
import io.hudinative.reader.parquet.DeadRows;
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
        List<LogFile> logs, DeadRows dead, List<RoaringBitmap> live, Patches patches, MergeRules.Fill fill)
        implements Retained {
    public record Key(String scope, FileSlice slice, MergeRules rules, RecordKeys keys)
            implements CacheKey<ResolvedSlice> {
        public static Key of(ReadContext context, FileSlice slice) {
            return new Key(
                    context.table().storage().cacheScope(),
                    slice,
                    context.definition().merge(),
                    context.definition().keys());
        }
    }

    @Override
    public long retainedBytes() {
        return 500L * logs.size()
                + dead.retainedBytes()
                + live.stream().mapToLong(RoaringBitmap::getLongSizeInBytes).sum()
                + patches.retainedBytes();
    }

    static final class Builder {
        private final DeadRows dead;
        private final List<BitSet> live;
        private final Patches patches = new Patches();

        Builder(int baseRows, int blockCount) {
            this.dead = new DeadRows(baseRows);
            this.live = Stream.generate(BitSet::new).limit(blockCount).toList();
        }

        DeadRows dead() {
            return dead;
        }

        Patches patches() {
            return patches;
        }

        void addLive(int block, int record) {
            live.get(block).set(record);
        }

        long retainedBytes() {
            return dead.retainedBytes()
                    + patches.retainedBytes()
                    + live.stream().mapToLong(bits -> bits.size() / Byte.SIZE).sum();
        }

        ResolvedSlice build(List<LogFile> logs, MergeRules.Fill fill) {
            return new ResolvedSlice(
                    logs, dead, live.stream().map(BitSetUtil::bitmapOf).toList(), patches, fill);
        }
    }
}
