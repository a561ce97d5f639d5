/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Comparators;
import com.google.common.primitives.ImmutableLongArray;
import io.airlift.slice.XxHash64;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.time.InstantTime;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one file of the archive says of its actions. An archive can name many millions of files, so file names and ids
 * are kept as 64-bit hashes. It is not changed once its file has been read.
 */
final class ArchivedActions implements Retained {
    private final Map<InstantTime, Write> writes = new HashMap<>();
    private final Map<String, Replacements> replacements = new HashMap<>();
    private final Set<InstantTime> rolledBack = new HashSet<>();

    /** How much of a file to read. Each level includes those before it, and costs more. */
    enum Detail {
        /** The writes' requested and completion times. */
        TIMES,
        /** The file groups that replace commits took out. */
        REPLACEMENTS,
        /** The bodies of all writes and rollbacks. */
        FILES
    }

    /**
     * @param fileNames the sorted hashes of the names of the files that the write produced, or none if they are not known
     * @param checkpoints its entry {@link CommitMetadata#CHECKPOINTS}
     */
    record Write(InstantTime completed, ImmutableLongArray fileNames, Optional<String> checkpoints) {
        boolean names(String fileName) {
            return Collections.binarySearch(fileNames.asList(), hash(fileName)) >= 0;
        }
    }

    /** The last replacement of each file group of one partition, and the last that emptied the partition. */
    static final class Replacements {
        private final Long2ObjectMap<Replacement> byFileId = new Long2ObjectOpenHashMap<>(1);
        private Optional<Replacement> emptying = Optional.empty();

        Optional<Replacement> of(String fileId) {
            return Optional.ofNullable(byFileId.get(hash(fileId)));
        }

        Optional<Replacement> emptying() {
            return emptying;
        }
    }

    private static long hash(String name) {
        return XxHash64.hash(utf8Slice(name));
    }

    /** @param body the commit's metadata, which may be empty if the wanted {@link Detail} does not need it */
    void addWrite(InstantTime time, InstantTime completed, CommitMetadata body) {
        ImmutableLongArray names = ImmutableLongArray.copyOf(
                body.allWrites().mapToLong(write -> hash(write.fileName())).sorted());

        writes.put(
                time,
                new Write(
                        completed,
                        names,
                        Optional.ofNullable(body.extraMetadata().get(CommitMetadata.CHECKPOINTS))));

        Replacement replacement = new Replacement(time, completed);
        body.replacedFileIds().forEach((partition, fileIds) -> {
            Replacements known = replacements.computeIfAbsent(partition, _ -> new Replacements());
            fileIds.forEach(fileId -> known.byFileId.merge(hash(fileId), replacement, Comparators::max));
            if (Replacement.emptiesPartition(body, partition)) {
                known.emptying = Optional.of(Comparators.max(known.emptying.orElse(replacement), replacement));
            }
        });
    }

    /**
     * Records the writes that a rollback undid. Compactions and clusterings are left out, because they run again under
     * the same instant after a rollback.
     */
    void addRollback(AvroValue body) {
        for (AvroValue undone : body.field("instantsRollback").items()) {
            if (Set.of("commit", "deltacommit").contains(undone.field("action").asString(""))) {
                rolledBack.add(InstantTime.of(undone.field("commitTime").asString("")));
            }
        }
    }

    /** Returns a copy, to which the new actions of a file that has grown can be added. */
    ArchivedActions copy() {
        ArchivedActions copy = new ArchivedActions();
        copy.writes.putAll(writes);
        copy.rolledBack.addAll(rolledBack);
        replacements.forEach((partition, known) -> {
            Replacements same = copy.replacements.computeIfAbsent(partition, _ -> new Replacements());
            same.byFileId.putAll(known.byFileId);
            same.emptying = known.emptying;
        });
        return copy;
    }

    /** Returns the writes by their requested time. */
    Map<InstantTime, Write> writes() {
        return writes;
    }

    /** Returns the replaced file groups by their partition. */
    Map<String, Replacements> replacements() {
        return replacements;
    }

    Set<InstantTime> rolledBack() {
        return rolledBack;
    }

    @Override
    public long retainedBytes() {
        return 100L * rolledBack.size()
                + writes.values().stream()
                        .mapToLong(write -> 300 + 8L * write.fileNames().length())
                        .sum()
                + replacements.values().stream()
                        .mapToLong(known -> 300 + 30L * known.byFileId.size())
                        .sum();
    }
}
