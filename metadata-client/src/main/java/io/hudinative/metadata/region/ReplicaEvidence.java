/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.region;

import static java.util.Comparator.naturalOrder;

import io.hudinative.metadata.TableAccess;
import io.hudinative.metadata.avro.AvroContainer;
import io.hudinative.metadata.avro.AvroValue;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.slice.FileName;
import io.hudinative.metadata.storage.StorageErrors;
import io.hudinative.metadata.storage.StoredFile;
import io.hudinative.metadata.table.TableProperties;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The writes that a replica shows any trace of, but does not hold as completed. Hudi's commits do not name their
 * predecessors, so these traces are the only sign that a replica has commit 3 and lacks commit 2.
 */
final class ReplicaEvidence {
    private static final Pattern HISTORY_FILE = Pattern.compile("\\d+_(\\d+)_\\d+\\.parquet");

    private final TableAccess table;
    private final TableProperties properties;
    private final List<StoredFile> files;

    ReplicaEvidence(TableAccess table, TableProperties properties, List<StoredFile> files) {
        this.table = table;
        this.properties = properties;
        this.files = files;
    }

    boolean hasArchive() {
        return in(properties.historyFolder()).findAny().isPresent();
    }

    /** The newest archived instant, which only table version 8 and later show without a read. */
    Optional<String> archivedUpTo() {
        return in(properties.historyFolder())
                .map(file -> HISTORY_FILE.matcher(file.name()))
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .max(naturalOrder());
    }

    Timeline metadataTimeline() {
        return Timeline.of(
                in(MetadataTimeline.FOLDER + "/" + properties.timelineFolder()).toList());
    }

    /** The instants of the metadata table's own base and log files. */
    Stream<FileName> metadataFiles() {
        return files.stream()
                .filter(file -> file.path().startsWith(MetadataTimeline.FOLDER + "/"))
                .flatMap(file -> FileName.parse(file.name()).stream());
    }

    /** The instants that a completed rollback or restore took back. One that cannot be read yet is added to the gaps. */
    Set<String> undone(Timeline timeline, Set<String> gaps) {
        Set<String> undone = new HashSet<>();
        for (TimelineInstant instant : timeline.instants()) {
            if (!instant.is("rollback") && !instant.is("restore")) {
                continue;
            }
            Optional<List<String>> targets = instant.completed()
                    ? whenReadable(() -> table.parse(instant.file().path(), () -> {
                        AvroValue body = AvroContainer.readRecord(
                                table.storage().readFully(instant.file(), Integer.MAX_VALUE - 8));
                        return body
                                .field(instant.is("restore") ? "instantsToRollback" : "commitsRollback")
                                .items()
                                .stream()
                                .map(AvroValue::asString)
                                .toList();
                    }))
                    : Optional.empty();
            targets.ifPresentOrElse(undone::addAll, () -> gaps.add(instant.time()));
        }
        return undone;
    }

    /** Every instant that may be a write which changed rows. */
    Set<String> traces(Timeline timeline, List<Commit> commits) {
        Set<String> traces = new HashSet<>();
        timeline.instants().stream().filter(TimelineInstant::write).forEach(instant -> traces.add(instant.time()));
        files.stream()
                .filter(file -> !file.path().startsWith(".hoodie/"))
                .flatMap(file -> FileName.parse(file.name()).stream())
                .forEach(name -> traces.add(name.instant()));
        commits.stream()
                .flatMap(commit -> commit.metadata().writes().values().stream().flatMap(List::stream))
                .flatMap(write -> write.previousInstant().stream())
                .forEach(traces::add);

        // The metadata table records each write under the same instant. Its own services have instants of their own.
        Set<String> services = new HashSet<>();
        Set<String> recorded = new HashSet<>();
        in(MetadataTimeline.FOLDER + "/" + properties.timelineFolder())
                .flatMap(file -> TimelineInstant.parse(file).stream())
                .forEach(instant -> (instant.is("deltacommit") ? recorded : services).add(instant.time()));
        if (properties.initialVersion() >= 8) {
            metadataFiles().filter(FileName::log).forEach(name -> recorded.add(name.instant()));
        }
        recorded.stream()
                .filter(time ->
                        time.length() == 17 && !time.startsWith(TimelineInstant.ZEROS) && !services.contains(time))
                .forEach(traces::add);

        // A compaction changes no row, so the snapshot is the same with it and without.
        timeline.instants().stream()
                .filter(instant -> !instant.write() || instant.is("compaction") || instant.is("logcompaction"))
                .filter(instant -> !instant.is("savepoint"))
                .forEach(instant -> traces.remove(instant.time()));
        return traces;
    }

    private Stream<StoredFile> in(String folder) {
        return files.stream().filter(file -> file.folder().equals(folder));
    }

    /** Empty where a file is absent or half copied. */
    static <T> Optional<T> whenReadable(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (TrinoException e) {
            if (!StorageErrors.isFileFault(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
