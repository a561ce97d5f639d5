/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import static java.lang.Math.ceilDiv;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.MalformedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes facts into files, and deletes the oldest files to keep the store within its size. It is for one thread. */
final class FactWriter {
    private static final int LARGE_FACT_BYTES = 64 << 10;
    private static final int MAX_PACK_BYTES = 2 << 20;
    // Each commit of a table adds a small pack. Once there are this many, the next pack takes their facts in.
    private static final int MAX_SMALL_PACKS = 32;
    private static final int SMALL_PACK_BYTES = 128 << 10;
    private static final int DISK_BLOCK_BYTES = 4096;
    // A sweep frees this share of the store. Other nodes fill it too, so a node sweeps when it has written that much.
    private static final double SWEPT_SHARE = 0.1;

    private final FactFolder folder;
    private final long maxBytes;
    private long bytesUntilSweep;
    private long lastTime;

    FactWriter(FactFolder folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
    }

    /** @param flush the time of the last {@code flush_caches} before the facts were worked out */
    void write(String table, ShelfIndex index, Map<FactName, Slice> facts, long flush) throws IOException {
        Set<FactFile> small = index.packsSmallerThan(SMALL_PACK_BYTES);
        Set<FactFile> merged = small.size() < MAX_SMALL_PACKS ? Set.of() : small;
        Map<FactName, Slice> all = readable(index.factsIn(merged));
        all.putAll(facts);

        Map<FactName, Slice> pack = new HashMap<>();
        long packBytes = 0;
        for (Map.Entry<FactName, Slice> fact : all.entrySet()) {
            if (fact.getValue().length() >= LARGE_FACT_BYTES) {
                writeFile(table, index, flush, Optional.of(fact.getKey()), fact.getValue());
                continue;
            }
            pack.put(fact.getKey(), fact.getValue());
            packBytes += FactName.BYTES + fact.getValue().length();
            if (packBytes > MAX_PACK_BYTES) {
                writeFile(table, index, flush, Optional.empty(), FactFile.pack(pack));
                pack.clear();
                packBytes = 0;
            }
        }
        if (!pack.isEmpty()) {
            writeFile(table, index, flush, Optional.empty(), FactFile.pack(pack));
        }
        index.remove(merged);
        folder.delete(List.copyOf(merged));
    }

    private Map<FactName, Slice> readable(Map<FactName, FactFile.Entry> entries) throws IOException {
        Map<FactName, Slice> facts = new HashMap<>();
        Set<FactFile> lost = new HashSet<>();
        for (Map.Entry<FactName, FactFile.Entry> fact : entries.entrySet()) {
            FactFile.Entry entry = fact.getValue();
            try {
                if (!lost.contains(entry.file())) {
                    facts.put(fact.getKey(), folder.open(entry).read(0, entry.length()));
                }
            } catch (IOException | MalformedException e) {
                if (!FactFolder.isLoss(e)) {
                    throw e;
                }
                lost.add(entry.file());
            }
        }
        return facts;
    }

    private void writeFile(String table, ShelfIndex index, long flush, Optional<FactName> onlyFact, Slice content)
            throws IOException {
        lastTime = Math.max(lastTime + 1, System.currentTimeMillis());
        FactFile file = FactFile.create(table, flush, lastTime, onlyFact, content.length());
        long size = sizeOnDisk(file);
        if (size > maxBytes / 2) {
            return;
        }
        if (size > bytesUntilSweep) {
            long room = Math.max(size, (long) (maxBytes * SWEPT_SHARE));
            deleteOldest(maxBytes - room);
            bytesUntilSweep = room;
        }
        bytesUntilSweep -= size;
        folder.write(file, content);
        index.add(file, file.entries(FactBytes.of(content)));
    }

    /** The facts of dropped tables and of older formats are never asked for again, and go the same way. */
    private void deleteOldest(long keptBytes) throws IOException {
        List<FactFile> old = new ArrayList<>();
        long bytes = 0;
        for (FactFile file : folder.list("").stream()
                .sorted(FactFile.OLDEST_FIRST.reversed())
                .toList()) {
            bytes += sizeOnDisk(file);
            if (bytes > keptBytes) {
                old.add(file);
            }
        }
        folder.delete(old);
    }

    private static long sizeOnDisk(FactFile file) {
        return ceilDiv(file.length(), DISK_BLOCK_BYTES) * DISK_BLOCK_BYTES;
    }
}
