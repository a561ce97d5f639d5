/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.file;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.hudinative.commit.timeline.Bodies;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.index.RecordIndex;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A base file or a log that a pending write has finished.
 *
 * @param slice the files of the slice that this one continues or replaces, or none for a new file group
 * @param ranges the statistics of the indexed columns, by their names
 * @param changeFiles the sizes of the change data capture files that belong to it, by their names
 */
public record WrittenFile(
        String partition,
        String name,
        long length,
        List<String> slice,
        Counts counts,
        Map<String, ColumnRange> ranges,
        Map<String, Long> changeFiles) {
    /** @param rows how many rows the file holds, also those that it only carries over */
    public record Counts(long rows, long inserts, long updates, long deletes) {}

    public static WrittenFile ofIndex(
            String partition, String name, long length, List<String> slice, long records, long deletes) {
        return new WrittenFile(
                partition, name, length, slice, new Counts(records, 0, records, deletes), Map.of(), Map.of());
    }

    public FileName parsedName() {
        return FileName.parse(name).orElseThrow();
    }

    public String path() {
        return StoredFile.join(partition, name);
    }

    /** Returns the paths of this file and of its change files. */
    public Stream<String> paths() {
        return Stream.concat(Stream.of(name), changeFiles.keySet().stream())
                .map(file -> StoredFile.join(partition, file));
    }

    public RecordIndex.FileGroup group() {
        return new RecordIndex.FileGroup(partition, parsedName().fileId());
    }

    /** Returns the files as a commit lists them. */
    public static Map<String, List<Bodies.HoodieWriteStat>> statsByPartition(Collection<WrittenFile> files) {
        return files.stream().map(WrittenFile::stat).collect(groupingBy(Bodies.HoodieWriteStat::partitionPath));
    }

    private Bodies.HoodieWriteStat stat() {
        FileName parsed = parsedName();
        Optional<String> base = slice.stream().filter(not(FileName::isLog)).findFirst();
        Optional<FileName> log = Optional.of(parsed).filter(FileName::log);
        Map<String, Long> changes = changeFiles.entrySet().stream()
                .collect(toImmutableMap(file -> StoredFile.join(partition, file.getKey()), Map.Entry::getValue));
        return new Bodies.HoodieWriteStat(
                parsed.fileId(),
                partition,
                path(),
                log.or(() -> slice.stream().findFirst().flatMap(FileName::parse))
                        .map(previous -> previous.instant().text())
                        .orElse("null"),
                counts.rows(),
                counts.inserts(),
                counts.updates(),
                counts.deletes(),
                length,
                0,
                length,
                base.filter(_ -> log.isEmpty()),
                log.map(FileName::version),
                log.map(_ -> 0L),
                log.map(_ -> base.orElse("")),
                log.map(_ -> Stream.concat(slice.stream().filter(FileName::isLog), Stream.of(name))
                        .toList()),
                Optional.of(changes).filter(not(Map::isEmpty)));
    }
}
