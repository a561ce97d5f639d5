/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import io.hudinative.format.time.InstantTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A log block that takes part in the merge of a file slice, because its write committed and was not rolled back.
 *
 * @param file the index of the block's log file in the slice
 */
public record LiveBlock(int file, LogBlock block) {
    /** Returns the live data and delete blocks of a slice's log files, in the order in which a merge applies them. */
    public static List<LiveBlock> choose(List<List<LogBlock>> blocksByFile, Predicate<InstantTime> committed) {
        Map<InstantTime, List<LiveBlock>> byInstant = new LinkedHashMap<>();
        for (int file = 0; file < blocksByFile.size(); file++) {
            for (LogBlock block : blocksByFile.get(file)) {
                if (block.rollbackTarget().isPresent()) {
                    // A rollback block counts even if its own instant is not committed. Its target may be so old that
                    // it would otherwise be taken for an archived commit.
                    byInstant.remove(block.rollbackTarget().get());
                } else if (block.type() != LogBlock.Type.CHANGES && committed.test(block.instant())) {
                    byInstant
                            .computeIfAbsent(block.instant(), _ -> new ArrayList<>())
                            .add(new LiveBlock(file, block));
                }
            }
        }

        // A log compaction merges the blocks of several instants into new blocks. Those replace the originals, and
        // apply at the position of the last original.
        Map<InstantTime, InstantTime> standIn = new HashMap<>();
        Set<InstantTime> placed = new HashSet<>();
        Deque<List<LiveBlock>> ordered = new ArrayDeque<>();
        List<InstantTime> newestFirst = List.copyOf(byInstant.keySet()).reversed();
        for (InstantTime instant : newestFirst) {
            InstantTime last = standIn.getOrDefault(instant, instant);
            List<InstantTime> compacted = byInstant.get(instant).stream()
                    .flatMap(live -> live.block().compactedInstants().stream())
                    .toList();
            compacted.forEach(replaced -> standIn.put(replaced, last));
            boolean originalsPresent = compacted.stream()
                    .anyMatch(replaced -> newestFirst.indexOf(replaced) > newestFirst.indexOf(instant));
            if (!originalsPresent && placed.add(last)) {
                ordered.addFirst(byInstant.get(last));
            }
        }
        return ordered.stream().flatMap(List::stream).toList();
    }
}
