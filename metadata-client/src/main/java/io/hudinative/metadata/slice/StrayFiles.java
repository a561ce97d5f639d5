/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Finds the files that bear a committed instant in their name, but that no commit wrote. A retried task leaves such a
 * file, and so does a task that outlives its job's rollback.
 */
final class StrayFiles {
    private final CommitHistory history;
    private final Map<InstantTime, Commit> commits;
    private final Predicate<InstantTime> mayBeListed;

    /**
     * @param mayBeListed whether the listing can hold a stray file of an archived instant. If it cannot, the archive is
     *     not read
     */
    StrayFiles(CommitHistory history, Predicate<InstantTime> mayBeListed) {
        this.history = history;
        this.commits = Maps.uniqueIndex(history.commits(), Commit::time);
        this.mayBeListed = mayBeListed;
    }

    void removeFrom(List<GroupFile> group) {
        InstantTime rewritten = InstantTime.BEGINNING;
        boolean allNamed = true;
        for (GroupFile file : group) {
            allNamed &= !file.writers.isEmpty();
            if (!file.log() && !file.writers.isEmpty()) {
                rewritten = Comparators.max(rewritten, file.instant());
            }
        }
        if (allNamed) {
            return;
        }
        InstantTime since = rewritten;
        // Before table version 8 a log has its slice's instant, so only a whole group of logs can be told to be stray.
        if (history.logsNamedForCommits()
                || (Iterables.all(group, GroupFile::log) && Iterables.all(group, this::stray))) {
            group.removeIf(file -> file.log() && !file.instant().isBefore(since) && stray(file));
        }
        List<GroupFile> bases = group.stream()
                .filter(file -> !file.log() && !file.instant().isBefore(since) && stray(file))
                .toList();
        if (!bases.isEmpty() && !adopted(bases, group)) {
            group.removeAll(bases);
        }
    }

    /**
     * Whether commits have added logs to a group whose only base files are strays. Hudi's writers mistake a stray for
     * one of the table's files, and their logs then need it.
     */
    private boolean adopted(List<GroupFile> strayBases, List<GroupFile> group) {
        return group.stream().allMatch(file -> file.log() || strayBases.contains(file))
                && group.stream()
                        .anyMatch(file -> file.log() && (!file.writers.isEmpty() || history.archived(file.instant())));
    }

    private boolean stray(GroupFile file) {
        if (!file.writers.isEmpty()) {
            return false;
        }
        InstantTime instant = file.instant();
        Commit commit = commits.get(instant);
        if (commit != null) {
            return commit.metadata().omitsFile(file.name);
        }
        if (!history.archived(instant) || !mayBeListed.test(instant)) {
            return false;
        }
        ArchiveEvidence archive = history.archive();
        return (file.log() && !history.logsNamedForCommits())
                ? archive.omitsFile(instant, file.name) && !archive.namedAfter(instant, file.name)
                : archive.omitsFile(instant, file.name) || archive.rolledBack(instant);
    }
}
