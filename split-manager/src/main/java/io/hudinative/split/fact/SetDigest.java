/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.airlift.slice.Slices.utf8Slice;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.hudinative.format.cache.Retained;
import java.util.Arrays;

/**
 * A checksum of a set of texts that does not depend on their order, so that two sets can be compared without holding
 * either. The texts are spread over 64 parts, each with its own sum. Sets that differ in a few texts then still agree
 * in most parts, and a mask of 64 bits says in which they do not.
 */
public final class SetDigest implements Retained {
    @JsonValue
    private final long[] sums;

    SetDigest() {
        this(new long[Long.SIZE]);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    SetDigest(long[] sums) {
        this.sums = sums;
    }

    /** The mask of the one part in which a key, or an indexed value, falls. */
    static long maskOf(String text) {
        return 1L << part(XxHash64.hash(utf8Slice(text)));
    }

    private static int part(long hash) {
        return (int) (hash >>> (Long.SIZE - 6));
    }

    void add(Slice key) {
        long hash = XxHash64.hash(key);
        sums[part(hash)] += hash;
    }

    /** Adds an entry of a secondary index to the part of its value. */
    void add(String value, Slice key) {
        long hash = XxHash64.hash(utf8Slice(value));
        sums[part(hash)] += XxHash64.hash(hash, key);
    }

    void addAll(SetDigest other) {
        Arrays.setAll(sums, part -> sums[part] + other.sums[part]);
    }

    /** The mask of the parts in which the two sets differ. */
    long differences(SetDigest other) {
        long mask = 0;
        for (int part = 0; part < sums.length; part++) {
            mask |= sums[part] == other.sums[part] ? 0 : 1L << part;
        }
        return mask;
    }

    @Override
    public long retainedBytes() {
        return sizeOf(sums);
    }
}
