/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static com.google.common.collect.ImmutableSortedMap.toImmutableSortedMap;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.cache.ContentHasher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A table's active timeline, as one listing showed it. The timeline is Hudi's transaction log: a folder with a file for
 * each state of each action, such as a commit or a clean. Hudi moves the oldest actions to an archive. A timeline can
 * be {@link #restrictTo restricted} to an earlier set of commits.
 */
public final class Timeline {
    private final List<TimelineInstant> instants;
    private final List<TimelineInstant> writes;
    private final NavigableMap<InstantTime, TimelineInstant> byTime;
    private final Map<InstantTime, Long> requestMillis;
    private final CommittedInstants committed;
    private final Optional<Timeline> parent;
    private final Supplier<HashCode> fingerprint = Suppliers.memoize(this::hashWrites);

    private Timeline(
            List<TimelineInstant> instants,
            Map<InstantTime, Long> requestMillis,
            Predicate<TimelineInstant> visible,
            Optional<Timeline> parent) {
        this.instants = instants;
        this.requestMillis = requestMillis;
        this.parent = parent;
        this.byTime = instants.stream()
                .filter(instant -> !instant.is(Action.SAVEPOINT))
                .collect(toImmutableSortedMap(naturalOrder(), TimelineInstant::time, instant -> instant));
        this.writes = instants.stream()
                .filter(instant -> instant.write() && instant.completed())
                .filter(visible)
                .collect(toImmutableList());

        // Cleans and rollbacks are archived on their own schedule, and savepointed commits stay behind.
        // An index that is added late gets an instant of zeros, which says nothing about what was archived.
        Set<InstantTime> savepoints = savepoints();
        Set<InstantTime> completed = writeTimes().collect(toImmutableSet());
        InstantTime start = writeTimes()
                .filter(time -> !savepoints.contains(time) && !time.initial())
                .findFirst()
                .orElse(
                        writes.isEmpty()
                                ? InstantTime.BEGINNING
                                : writes.getLast().time());
        InstantTime archivedBefore = parent.map(whole -> whole.committed.archivedBefore())
                .map(whole -> writes.isEmpty() ? whole : Comparators.min(start, whole))
                .orElse(start);
        Set<InstantTime> excluded = byTime.values().stream()
                .filter(instant -> instant.write()
                        && instant.time().isBefore(archivedBefore)
                        && !completed.contains(instant.time()))
                .map(TimelineInstant::time)
                .collect(toImmutableSet());
        this.committed = new CommittedInstants(archivedBefore, completed, excluded);
    }

    public static Timeline list(TableStorage storage, String folder) {
        return of(storage.listInstants(folder));
    }

    public static Timeline of(List<StoredFile> files) {
        Map<String, TimelineInstant> furthest = new TreeMap<>();
        Map<InstantTime, Long> requestMillis = new HashMap<>();
        files.stream().flatMap(file -> TimelineInstant.parse(file).stream()).forEach(instant -> {
            // A savepoint shares its time with the commit that it keeps.
            boolean savepoint = instant.is(Action.SAVEPOINT);
            furthest.merge(
                    instant.time() + (savepoint ? " savepoint" : ""),
                    instant,
                    BinaryOperator.maxBy(comparing(TimelineInstant::state)
                            .thenComparing(other -> other.file().path())));
            if (!savepoint && !instant.completed()) {
                requestMillis.merge(instant.time(), instant.file().modifiedMillis(), Math::min);
            }
        });
        return new Timeline(ImmutableList.copyOf(furthest.values()), requestMillis, _ -> true, Optional.empty());
    }

    /** The timeline as if only the accepted writes, and the archived ones before them, had completed. */
    public Timeline restrictTo(Predicate<TimelineInstant> visible) {
        return new Timeline(
                instants,
                requestMillis,
                instant -> committed.completed().contains(instant.time()) && visible.test(instant),
                Optional.of(unrestricted()));
    }

    /** The timeline as if some writes had never completed. */
    public Timeline withPending(Set<InstantTime> times) {
        return new Timeline(
                instants.stream()
                        .map(instant -> instant.write() && times.contains(instant.time())
                                ? new TimelineInstant(
                                        instant.time(),
                                        Optional.empty(),
                                        instant.action(),
                                        TimelineInstant.State.INFLIGHT,
                                        instant.file())
                                : instant)
                        .toList(),
                requestMillis,
                _ -> true,
                Optional.empty());
    }

    /** Returns a hash of the visible writes' files, for use in cache keys. */
    public HashCode fingerprint() {
        return fingerprint.get();
    }

    private HashCode hashWrites() {
        ContentHasher hasher = new ContentHasher();
        writes.forEach(write -> hasher.add(write.file()));
        return hasher.hash();
    }

    public Timeline unrestricted() {
        return parent.orElse(this);
    }

    public boolean restricted() {
        return parent.isPresent();
    }

    /**
     * Whether the commits that this timeline adds to an earlier one describe every change to the table's files since.
     * If so, cached listings of the partitions that they did not touch still hold.
     */
    public boolean continues(Timeline before) {
        Set<TimelineInstant> kept = Set.copyOf(completed());
        // With the newest known write still active, nothing can have been added and archived unseen.
        return !before.writes.isEmpty()
                && kept.contains(before.writes.getLast())
                && before.writes.stream()
                        .allMatch(write -> kept.contains(write) || write.time().isBefore(committed.archivedBefore()))
                && before.instants.stream()
                        .noneMatch(instant ->
                                instant.pendingWrite() && find(instant.time()).isEmpty())
                && Sets.difference(kept, Set.copyOf(before.completed())).stream()
                        .noneMatch(added -> added.is(Action.ROLLBACK)
                                || added.is(Action.RESTORE)
                                || (added.write() && added.file().length() == 0));
    }

    /** Whether every visible write of the other timeline is committed in this one too. */
    public boolean covers(Timeline other) {
        return other.writes.stream().allMatch(write -> committed.contains(write.time()));
    }

    /**
     * Returns when the last visible write completed, or when it was requested if that is not recorded. Without any
     * write, it is {@link InstantTime#BEGINNING}.
     */
    public InstantTime newestCompletion() {
        return writes.stream()
                .map(write -> write.cursor().completed())
                .max(naturalOrder())
                .orElse(InstantTime.BEGINNING);
    }

    /** Returns the completed writes that {@link #restrictTo} has hidden. */
    public List<TimelineInstant> hiddenWrites() {
        return unrestricted().writes.stream()
                .filter(instant -> !committed.completed().contains(instant.time()))
                .toList();
    }

    /** Returns every action in its furthest state, ordered by requested time. A restriction hides none of them. */
    public List<TimelineInstant> instants() {
        return instants;
    }

    public List<TimelineInstant> completed() {
        return instants.stream().filter(TimelineInstant::completed).toList();
    }

    /** The visible completed writes, by requested time. */
    public List<TimelineInstant> writes() {
        return writes;
    }

    public Optional<TimelineInstant> find(InstantTime time) {
        return Optional.ofNullable(byTime.get(time));
    }

    /** The modification time of the file with which an action first showed on the timeline, if that file is left. */
    public Optional<Long> requestMillis(InstantTime time) {
        return Optional.ofNullable(requestMillis.get(time));
    }

    /** The requested times of the writes in any state from one time to another, both included. */
    public List<InstantTime> writeTimesBetween(InstantTime first, InstantTime last) {
        return first.isAfter(last)
                ? List.of()
                : byTime.subMap(first, true, last, true).values().stream()
                        .filter(TimelineInstant::write)
                        .map(TimelineInstant::time)
                        .toList();
    }

    public Set<InstantTime> savepoints() {
        return instants.stream()
                .filter(instant -> instant.is(Action.SAVEPOINT))
                .map(TimelineInstant::time)
                .collect(toImmutableSet());
    }

    public CommittedInstants committed() {
        return committed;
    }

    /** The requested time of the newest visible write. */
    public Optional<InstantTime> newest() {
        return writes.isEmpty()
                ? Optional.empty()
                : Optional.of(writes.getLast().time());
    }

    public Stream<InstantTime> writeTimes() {
        return writes.stream().map(TimelineInstant::time);
    }
}
