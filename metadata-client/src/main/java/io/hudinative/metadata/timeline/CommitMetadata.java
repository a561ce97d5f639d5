/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.SizeOf.estimatedSizeOf;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.airlift.slice.SizeOf;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.storage.FileName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The body of a completed write.
 *
 * @param writes by partition
 * @param replacedFileIds by partition
 * @param extraKeys the keys of its extra metadata, which tell something of the program that wrote it
 */
public record CommitMetadata(
        Map<String, List<WriteStat>> writes,
        Map<String, Set<String>> replacedFileIds,
        Optional<String> schema,
        Optional<String> internalSchema,
        String operation,
        Map<String, String> extraMetadata)
        implements Retained {
    public static final CommitMetadata EMPTY =
            new CommitMetadata(Map.of(), Map.of(), Optional.empty(), Optional.empty(), "", Map.of());

    /** Whether it only rearranged rows. */
    public boolean tableService() {
        return Set.of("COMPACT", "CLUSTER", "LOG_COMPACT", "INDEX").contains(operation);
    }

    /** Whether it says what it wrote, and a file of this name is not among that. */
    public boolean disowns(String fileName) {
        return !writes.isEmpty()
                && allWrites().noneMatch(write -> write.fileName().equals(fileName));
    }

    /** The same commit, for each file group of the partition that it wrote or replaced, with only what it did to that group. */
    public Map<String, CommitMetadata> byFileGroup(String partition) {
        ListMultimap<String, WriteStat> byGroup = ArrayListMultimap.create();
        writes(partition)
                .forEach(
                        write -> FileName.parse(write.fileName()).ifPresent(name -> byGroup.put(name.fileId(), write)));
        Set<String> replaced = replacedFileIds(partition);
        return Maps.toMap(
                Sets.union(byGroup.keySet(), replaced),
                fileId -> with(
                        Map.of(partition, byGroup.get(fileId)),
                        replaced.contains(fileId) ? Map.of(partition, Set.of(fileId)) : Map.of()));
    }

    /** The same commit, as if all that it did was to replace this file group. */
    public CommitMetadata replacing(String partition, String fileId) {
        return with(Map.of(), Map.of(partition, Set.of(fileId)));
    }

    private CommitMetadata with(Map<String, List<WriteStat>> written, Map<String, Set<String>> replaced) {
        return new CommitMetadata(written, replaced, schema, internalSchema, operation, extraMetadata);
    }

    public Set<String> partitions() {
        return Sets.union(writes.keySet(), replacedFileIds.keySet());
    }

    public List<WriteStat> writes(String partition) {
        return writes.getOrDefault(partition, List.of());
    }

    /** As slices spell them, which for another format's files is not as the commit does. */
    public Set<String> writtenFileIds(String partition) {
        return writes(partition).stream()
                .flatMap(write -> FileName.parse(write.fileName()).stream())
                .map(FileName::fileId)
                .collect(toImmutableSet());
    }

    public Set<String> replacedFileIds(String partition) {
        return replacedFileIds.getOrDefault(partition, Set.of());
    }

    @Override
    public long retainedBytes() {
        return schema.map(String::length).orElse(0)
                + internalSchema.map(String::length).orElse(0)
                + 200L * partitions().size()
                + estimatedSizeOf(extraMetadata, SizeOf::estimatedSizeOf, SizeOf::estimatedSizeOf)
                + allWrites().mapToLong(WriteStat::retainedBytes).sum()
                + replacedFileIds.values().stream()
                        .mapToLong(ids -> 120L * ids.size())
                        .sum();
    }

    public Stream<WriteStat> allWrites() {
        return writes.values().stream().flatMap(List::stream);
    }
}
