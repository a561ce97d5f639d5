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
 * The content of a completed write's file on the timeline.
 *
 * @param writes the files that the commit wrote, by partition
 * @param replacedFileIds the file groups that the commit took out of the table, by partition
 * @param schema the table's Avro schema
 * @param internalSchema the schema with field ids, in a table that uses schema-on-read
 * @param operation such as {@code UPSERT} or {@code COMPACT}
 * @param extraMetadata what else the writer recorded, such as its checkpoint. The two schemas are not repeated here
 */
public record CommitMetadata(
        Map<String, List<WriteStat>> writes,
        Map<String, Set<String>> replacedFileIds,
        Optional<String> schema,
        Optional<String> internalSchema,
        String operation,
        Map<String, String> extraMetadata)
        implements Retained {
    /** The key of the extra metadata in which Trino records how far a table has consumed the changes of others. */
    public static final String CHECKPOINTS = "trino.checkpoints";

    public static final CommitMetadata EMPTY =
            new CommitMetadata(Map.of(), Map.of(), Optional.empty(), Optional.empty(), "", Map.of());

    /** Whether Hudi Streamer, the ingestion job that comes with Hudi, made the commit. It records its checkpoint there. */
    public boolean byStreamer() {
        return extraMetadata.containsKey("deltastreamer.checkpoint.key")
                || extraMetadata.containsKey("streamer.checkpoint.key.v2");
    }

    /** Names the job of Hudi's that has recorded in this commit how far it has read its source. */
    public Optional<String> checkpointedJob() {
        // Spark's streaming sink records its id and its batch's number, as in {"orders":"7"}.
        return byStreamer()
                ? Optional.of("streamer")
                : Optional.ofNullable(extraMetadata.get("_hudi_streaming_sink_checkpoint"))
                        .map(checkpoint -> checkpoint.replaceFirst(":[^:]*$", ""));
    }

    /** Whether the commit is maintenance, such as a compaction, which changes no row. */
    public boolean tableService() {
        return Set.of("COMPACT", "CLUSTER", "LOG_COMPACT", "INDEX").contains(operation);
    }

    /** Whether the commit lists the files that it wrote, and a file of this name is not among them. */
    public boolean omitsFile(String fileName) {
        return !writes.isEmpty()
                && allWrites().noneMatch(write -> write.fileName().equals(fileName));
    }

    /** Splits the commit by the partition's file groups, so that each entry has only what it did to that group. */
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

    /** Returns the same commit, as if all that it did was to replace this file group. */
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

    /** Whether the commit replaces all the table's rows, and so may give it any other columns. */
    public boolean replacesTable() {
        return operation.equals("INSERT_OVERWRITE_TABLE");
    }

    /**
     * Returns the written file groups' ids as slices spell them. For another format's files, {@link WriteStat#fileId}
     * differs from that.
     */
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
