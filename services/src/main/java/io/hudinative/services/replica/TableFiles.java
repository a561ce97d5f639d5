/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.replica;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.google.common.collect.Maps;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One listing of a table's {@code .hoodie} folder, without what belongs to a place and not to the table, such as locks. */
record TableFiles(Map<String, StoredFile> byPath, String timelineFolder) {
    private static final Pattern LOCAL = Pattern.compile(
            "\\.hoodie/(metadata/\\.hoodie/)?(lock|\\.(locks|temp|heartbeat|aux|trino(?!/timeline-))/.*)|\\.hoodie/hoodie\\.properties.*|.*\\.(crc|tmp)");

    static TableFiles list(TableStorage storage, TableProperties properties) {
        return new TableFiles(
                storage.list(".hoodie").stream()
                        .filter(file -> !LOCAL.matcher(file.path()).matches())
                        .collect(toImmutableMap(StoredFile::path, file -> file)),
                properties.timelineFolder());
    }

    /**
     * Returns a replica's files, marking those of a metadata table that the primary has since built anew. Each such table
     * begins with the same instants, so its first files have the old ones' names, and may have their lengths too.
     */
    TableFiles outdatedBy(TableFiles primary) {
        boolean rebuilt = metadataTimeline().writes().stream()
                .anyMatch(write -> write.time().initial()
                        && primary.metadataTimeline()
                                .find(write.time())
                                .filter(other ->
                                        !other.file().path().equals(write.file().path()))
                                .isPresent());
        return !rebuilt
                ? this
                : new TableFiles(
                        Map.copyOf(Maps.transformValues(
                                byPath,
                                file -> FileName.parse(file.name())
                                                .filter(name -> name.instant().initial())
                                                .isPresent()
                                        ? new StoredFile(file.path(), -1, 0)
                                        : file)),
                        timelineFolder);
    }

    Timeline timeline() {
        return Timeline.of(
                in(timelineFolder).filter(not(InterimTimeline::isCover)).toList());
    }

    Timeline metadataTimeline() {
        return Timeline.of(in(MetadataTimeline.FOLDER + "/" + timelineFolder).toList());
    }

    /** Returns the files of an instant's states before completion, in the order in which Hudi writes them. */
    List<StoredFile> pendingFiles(TimelineInstant instant) {
        return in(instant.file().folder())
                .filter(file -> TimelineInstant.parse(file)
                        .filter(state -> !state.completed()
                                && state.time().equals(instant.time())
                                && state.is(Action.SAVEPOINT) == instant.is(Action.SAVEPOINT))
                        .isPresent())
                .sorted(comparing(file -> !file.name().endsWith(".requested")))
                .toList();
    }

    boolean has(StoredFile file) {
        return byPath.containsKey(file.path()) && byPath.get(file.path()).length() == file.length();
    }

    boolean isInstant(StoredFile file) {
        return (file.folder().equals(timelineFolder)
                        || file.folder().equals(MetadataTimeline.FOLDER + "/" + timelineFolder))
                && TimelineInstant.parse(file).isPresent();
    }

    private Stream<StoredFile> in(String folder) {
        return byPath.values().stream().filter(file -> file.folder().equals(folder));
    }
}
