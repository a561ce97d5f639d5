/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.fact;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.airlift.slice.Slices.utf8Slice;

import io.airlift.slice.SizeOf;
import io.hudinative.metadata.slice.FileSlice;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The record keys that a query wants of one slice, with the checks that the planner lacked the facts to make. The worker
 * makes those checks in {@link #resolve}, and then reads only the rows that have the keys.
 *
 * @param keys the keys to read in any case
 * @param doubtful the keys to read only if one of the unchecked files may hold them
 * @param checkedFiles how many of the slice's files, counted from its base file, need no further check
 * @param derived whether the keys were spelled from a filter on the key columns, and so stand for that filter only if the
 *     {@link KeyClaim} holds for the unchecked files too
 */
public record SliceLookup(List<String> keys, List<String> doubtful, int checkedFiles, boolean derived) {
    /** Keys that no index ties to a slice go into every split. With more of them, the slices are scanned. */
    public static final int MAX_UNPLACED_KEYS = 4096;

    /** A lookup that serves two states of a file group, as the two sides of a change need. */
    public SliceLookup or(SliceLookup other) {
        return new SliceLookup(
                Stream.concat(keys.stream(), other.keys.stream()).distinct().toList(),
                doubtful.isEmpty() ? other.doubtful : doubtful,
                Math.min(checkedFiles, other.checkedFiles),
                derived || other.derived);
    }

    public boolean needsCheck() {
        return derived || !doubtful.isEmpty();
    }

    /** Whether the slice is known to have no wanted row. */
    public boolean rulesOut() {
        return keys.isEmpty() && !needsCheck();
    }

    /**
     * The keys to read, or empty if a wanted row can have any key, so that all rows must be read.
     *
     * @param slices the slice, or for a change feed its states before and after a commit
     */
    public Optional<List<String>> resolve(FileFacts facts, Stream<FileSlice> slices) {
        Set<String> wanted = new LinkedHashSet<>(keys);
        List<FileSlice> unchecked = slices.flatMap(
                        slice -> slice.singleFiles().stream().skip(checkedFiles))
                .distinct()
                .toList();
        for (FileSlice file : unchecked) {
            if (derived && !facts.holds(new KeyClaim(facts.definition()), file)) {
                return Optional.empty();
            }
            if (!doubtful.isEmpty()) {
                KeyFilter filter = facts.keys(file);
                doubtful.stream().filter(key -> filter.mayHold(utf8Slice(key))).forEach(wanted::add);
            }
        }
        return Optional.of(List.copyOf(wanted));
    }

    public int size() {
        return keys.size() + doubtful.size();
    }

    public long retainedBytes() {
        return estimatedSizeOf(keys, SizeOf::estimatedSizeOf) + estimatedSizeOf(doubtful, SizeOf::estimatedSizeOf);
    }
}
