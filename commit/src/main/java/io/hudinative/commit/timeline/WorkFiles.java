/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.timeline;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.EMPTY_SLICE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import io.airlift.slice.Slice;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.timeline.Action;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The files that exist only while one action is pending. A <em>marker</em> announces each data file before it is
 * written, so that any of Hudi's writers can undo the action. A <em>heartbeat</em> shows that its writer is alive. The
 * <em>work folder</em> is Trino's own: workers leave there what the coordinator needs in order to commit.
 */
public record WorkFiles(WritableStorage files, InstantTime time) {
    public static final String WORK_FOLDERS = ".hoodie/.trino";
    public static final String HEARTBEATS = ".hoodie/.heartbeat";

    private static final String START = "start";
    private static final String MARKERS = ".hoodie/.temp";
    private static final String MARKER_INFIX = ".marker.";

    // Hudi leaves its heartbeats empty, and looks only at their times.
    private static final byte[] HEARTBEAT = "trino".getBytes(UTF_8);

    public enum Marker {
        /** The first file of a file group, or a log from table version 8 on. */
        CREATE,
        /** A later base file. */
        MERGE,
        /** A log before table version 8. */
        APPEND
    }

    public void beat() {
        files.put(heartbeat(), HEARTBEAT);
    }

    public static boolean isTrinos(StoredFile heartbeat) {
        return heartbeat.length() > 0;
    }

    /** @param path of the data file, within the table */
    public void mark(String path, Marker type) {
        files.put(marker(path, type), new byte[0]);
    }

    public String marker(String path, Marker type) {
        return markerFolder() + "/" + path + MARKER_INFIX + type;
    }

    /** Returns the paths of the data files that the action has announced. */
    public Set<String> marked(TableStorage storage) {
        return storage.list(markerFolder()).stream()
                // Spark's driver collects its executors' markers as the lines of a few files.
                .flatMap(file -> file.name().matches("MARKERS\\d+")
                        ? storage.readCurrent(file.path())
                                .orElse(EMPTY_SLICE)
                                .toStringUtf8()
                                .lines()
                        : Stream.of(file.path().substring(markerFolder().length() + 1)))
                .filter(marker -> marker.contains(MARKER_INFIX) && !marker.endsWith(".crc"))
                .map(marker ->
                        CharMatcher.is('/').trimLeadingFrom(marker.substring(0, marker.lastIndexOf(MARKER_INFIX))))
                .collect(toImmutableSet());
    }

    /** Returns the path of a file in the work folder. */
    public String path(String name) {
        return folder() + "/" + name;
    }

    public String result(int task) {
        return path("result-" + task);
    }

    /** Takes the sole right to write to a file group in this action, and returns false if another task has it. */
    public boolean claim(RecordIndex.FileGroup group) {
        return files.createIfAbsent(claimOf(group), new byte[0]);
    }

    public String claimOf(RecordIndex.FileGroup group) {
        return path("claim-" + Hashing.murmur3_128().hashString(group.partition() + "/" + group.fileId(), UTF_8));
    }

    /** Notes the times of the requested and the inflight file with which Trino has begun a service. */
    public void noteStart(TableStorage storage, TimelineFiles timeline, Action action) {
        files.put(
                path(START),
                "%s %s"
                        .formatted(
                                stamp(storage, timeline.requested(time, action)),
                                stamp(storage, timeline.inflight(time, action)))
                        .getBytes(UTF_8));
    }

    /**
     * Whether another writer runs the service that Trino began. Such a writer keeps the requested file and writes the
     * inflight file anew, whereas a copy of the table changes the times of both.
     */
    public boolean isTakenOver(TableStorage storage, TimelineFiles timeline, Action action) {
        return storage.readCurrent(path(START))
                .map(Slice::toStringUtf8)
                .filter(noted -> noted.startsWith(stamp(storage, timeline.requested(time, action)) + " ")
                        && !noted.endsWith(" " + stamp(storage, timeline.inflight(time, action))))
                .isPresent();
    }

    private static long stamp(TableStorage storage, String path) {
        return storage.stat(path).map(StoredFile::modifiedMillis).orElse(-1L);
    }

    /** Deletes all of these files. The heartbeat goes last, as it is what leads a later write to the others. */
    public void delete() {
        files.deleteFolder(markerFolder());
        leaveMarkers();
    }

    /** Deletes all but the markers, which are another writer's. */
    public void leaveMarkers() {
        files.deleteFolder(folder());
        files.delete(heartbeat());
    }

    private String folder() {
        return WORK_FOLDERS + "/" + time;
    }

    private String markerFolder() {
        return MARKERS + "/" + time;
    }

    private String heartbeat() {
        return HEARTBEATS + "/" + time;
    }
}
