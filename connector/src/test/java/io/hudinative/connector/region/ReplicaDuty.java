/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.testing.TestTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The snapshot that a partial copy must serve in a failover, by the rules of docs/regions.md and the files' names. */
final class ReplicaDuty {
    private static final String INSTANT = "\\.hoodie/(?:timeline/)?(\\d{17})(?:_(\\d{17}))?\\.";
    private static final Pattern ANY_INSTANT = Pattern.compile(INSTANT + ".+");
    private static final Pattern COMMIT = Pattern.compile(INSTANT + "(delta|replace)?commit");
    private static final Pattern UNDOING = Pattern.compile(INSTANT + "(rollback|restore)");
    private static final Pattern BEGUN_WRITE =
            Pattern.compile(INSTANT + "(commit|deltacommit|replacecommit|clustering)\\.requested");
    private static final Pattern BEGUN_SERVICE = Pattern.compile(INSTANT + "(clean|compaction)\\.requested");
    private static final Pattern CLEAN = Pattern.compile(INSTANT + "clean.*");
    private static final Pattern ARCHIVE = Pattern.compile("\\.hoodie/(archived|timeline/history)/.+");
    private static final Pattern LISTING = Pattern.compile("\\.hoodie/metadata/files/[^.].*_(\\d{17})\\d*\\.hfile");
    private static final Pattern VERSION_6_RECORD =
            Pattern.compile("\\.hoodie/metadata/\\.hoodie/(\\d{17})\\.deltacommit");
    private static final Pattern LISTING_LOG = Pattern.compile("(\\.hoodie/metadata/files/.+\\.log)\\.(\\d+)_.+");

    private final TableFiles table;
    /** In the order in which they completed. */
    private final List<MatchResult> commits;

    private final Map<Integer, List<String>> snapshotFiles = new HashMap<>();

    ReplicaDuty(TableFiles table) {
        this.table = table;
        this.commits =
                files(table, COMMIT).sorted(comparing(ReplicaDuty::completion)).toList();
    }

    /**
     * A count of commits, or 0 if the copy may refuse.
     *
     * @param served how many commits the primary has shown
     * @param most how many the policy allows
     */
    int newestOwed(TableFiles copy, int served, int most) {
        return IntStream.rangeClosed(Math.max(1, served), most)
                .filter(count -> holdsTimeline(copy, count) && holdsArchive(copy, count))
                .filter(count -> count == served || !mayLackAWrite(copy, completion(commits.get(count - 1))))
                .filter(count -> snapshotFiles.computeIfAbsent(count, this::filesAfter).stream()
                        .allMatch(path -> whole(copy, path)))
                .max()
                .orElse(0);
    }

    private boolean holdsTimeline(TableFiles copy, int count) {
        return whole(copy, ".hoodie/hoodie.properties")
                && commits.subList(0, count).stream().allMatch(commit -> whole(copy, commit.group()));
    }

    /** Only the metadata table's compacted listing names the files of archived commits. */
    private boolean holdsArchive(TableFiles copy, int count) {
        if (files(table, ARCHIVE).findAny().isEmpty()) {
            return true;
        }
        return files(table, ARCHIVE).allMatch(file -> whole(copy, file.group()))
                && listings(copy)
                        .anyMatch(time -> !before(time, time(commits.getFirst()))
                                && (count == commits.size() || before(time, time(commits.get(count)))));
    }

    /** Whether anything that began before that moment may be a commit that is still on its way. */
    private boolean mayLackAWrite(TableFiles copy, String moment) {
        return Stream.of(
                        unendedWrites(copy),
                        unexplainedServices(copy),
                        unexplainedArchivedCleans(copy),
                        writesAfterALogGap(copy))
                .flatMap(times -> times)
                .anyMatch(time -> !before(moment, time));
    }

    private Stream<String> unendedWrites(TableFiles copy) {
        List<String> completed = commits.stream().map(ReplicaDuty::time).toList();
        return Stream.concat(
                files(table, BEGUN_WRITE).map(ReplicaDuty::time).filter(time -> !completed.contains(time)),
                Stream.concat(commits.stream(), files(table, UNDOING))
                        .filter(end -> !whole(copy, end.group()))
                        .map(ReplicaDuty::time));
    }

    /** Logs and the metadata table name cleans and compactions too, and only the timeline says that they change no row. */
    private Stream<String> unexplainedServices(TableFiles copy) {
        return files(table, BEGUN_SERVICE).map(ReplicaDuty::time).filter(time -> !onTimeline(copy, time));
    }

    /** Version 6 archives a clean ahead of the commits around it. A later clean and a later listing show that it was no write. */
    private Stream<String> unexplainedArchivedCleans(TableFiles copy) {
        return files(table, VERSION_6_RECORD)
                .map(ReplicaDuty::time)
                .filter(time -> before(time(commits.getFirst()), time) && !onTimeline(table, time))
                .filter(time -> files(copy, CLEAN).findAny().isEmpty()
                        || listings(copy).allMatch(listed -> before(listed, time)));
    }

    /** Version 6 numbers the metadata table's logs, and a number that is absent may be any write's. */
    private Stream<String> writesAfterALogGap(TableFiles copy) {
        if (files(table, VERSION_6_RECORD).findAny().isEmpty()) {
            return Stream.of();
        }
        List<MatchResult> absent = files(table, LISTING_LOG)
                .filter(log -> !copy.contents().containsKey(log.group()))
                .toList();
        return files(table, LISTING_LOG)
                .filter(log -> absent.stream()
                        .anyMatch(gap -> gap.group(1).equals(log.group(1))
                                && Integer.parseInt(gap.group(2)) < Integer.parseInt(log.group(2))))
                .map(log -> table.writer(log.group()));
    }

    private Stream<String> listings(TableFiles copy) {
        return files(copy, LISTING).filter(file -> whole(copy, file.group())).map(ReplicaDuty::time);
    }

    private List<String> filesAfter(int count) {
        return SnapshotRows.slices(TestTables.latest(SnapshotRows.access(table.after(count)))
                        .listedFromStorage())
                .flatMap(slice -> slice.files().stream())
                .map(StoredFile::path)
                .toList();
    }

    private boolean whole(TableFiles copy, String path) {
        return copy.contents().containsKey(path)
                && copy.contents().get(path).length == table.contents().get(path).length;
    }

    private static boolean onTimeline(TableFiles files, String time) {
        return files(files, ANY_INSTANT).map(ReplicaDuty::time).anyMatch(time::equals);
    }

    private static Stream<MatchResult> files(TableFiles files, Pattern path) {
        return files.contents().keySet().stream()
                .map(path::matcher)
                .filter(Matcher::matches)
                .map(Matcher::toMatchResult);
    }

    private static String time(MatchResult file) {
        return file.group(1);
    }

    private static String completion(MatchResult commit) {
        return requireNonNullElse(commit.group(2), time(commit));
    }

    private static boolean before(String time, String other) {
        return time.compareTo(other) < 0;
    }
}
