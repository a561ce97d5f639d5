/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.fact;

import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.XxHash64;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.encoding.BloomFilter;
import io.hudinative.format.fact.FactCodec;
import java.util.Arrays;
import java.util.Optional;

/** Tells which record keys one file cannot hold. It never denies a key that the file has. */
public sealed interface KeyFilter extends Retained {
    boolean mayHold(Slice key);

    /** The bloom filter that Hudi puts in a base file's footer. A file without one may hold any key. */
    record OfBase(Optional<BloomFilter> bloomFilter) implements KeyFilter {
        @Override
        public boolean mayHold(Slice key) {
            return bloomFilter.isEmpty() || bloomFilter.get().mayContain(key);
        }

        @Override
        public long retainedBytes() {
            return bloomFilter.map(BloomFilter::retainedBytes).orElse(0L);
        }
    }

    /** Four bytes of the hash of each key that a log writes. The keys that it deletes are left out. */
    final class OfLog implements KeyFilter {
        private final int[] sortedHashes;

        OfLog(int[] hashes) {
            this.sortedHashes = hashes;
            Arrays.sort(sortedHashes);
        }

        static int hash(Slice key) {
            return (int) XxHash64.hash(key);
        }

        @Override
        public boolean mayHold(Slice key) {
            return Arrays.binarySearch(sortedHashes, hash(key)) >= 0;
        }

        @Override
        public long retainedBytes() {
            return sizeOf(sortedHashes);
        }
    }

    /** Stores whether the filter is a log's, and then its hashes or its bloom filter. */
    final class Codec<K> implements FactCodec<K, KeyFilter> {
        @Override
        public void write(K key, KeyFilter filter, SliceOutput out) {
            out.writeBoolean(filter instanceof OfLog);
            switch (filter) {
                case OfLog log -> out.writeInts(log.sortedHashes);
                case OfBase base -> base.bloomFilter().ifPresent(bits -> bits.writeTo(out));
            }
        }

        @Override
        public KeyFilter read(K key, SliceInput in) {
            if (!in.readBoolean()) {
                return new OfBase(in.isReadable() ? Optional.of(BloomFilter.readFrom(in)) : Optional.empty());
            }
            int[] hashes = new int[in.available() / Integer.BYTES];
            in.readInts(hashes);
            return new OfLog(hashes);
        }
    }
}
