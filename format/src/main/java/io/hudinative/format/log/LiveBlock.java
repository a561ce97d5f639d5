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

/** @param file the index of its log file in the slice */
public record LiveBlock(int file, LogBlock block) {
    /** The data and delete blocks that count, in the order in which they apply. */
    public static List<LiveBlock> choose(List<List<LogBlock>> blocksByFile, Predicate<InstantTime> committed) {
        Map<InstantTime, List<LiveBlock>> byInstant = new LinkedHashMap<>();
        for (int file = 0; file < blocksByFile.size(); file++) {
            for (LogBlock block : blocksByFile.get(file)) {
                if (block.rollbackTarget().isPresent()) {
                    // Whatever its own instant: its target may be old enough to pass for archived.
                    byInstant.remove(block.rollbackTarget().get());
                } else if (block.type() != LogBlock.Type.CHANGES && committed.test(block.instant())) {
                    byInstant
                            .computeIfAbsent(block.instant(), _ -> new ArrayList<>())
                            .add(new LiveBlock(file, block));
                }
            }
        }

        // A log compaction stands in for the instants that it names, at the place of the last of them.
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
