/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Replacement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the files of one partition that a clustering, an overwrite or a partition's drop has replaced. They stay on
 * storage and in the metadata table until they are cleaned, which can be after their replace commit is archived.
 *
 * <p>A replace commit names file groups. But bucket indexes give a dropped partition's file ids to its next rows, so it
 * ends only the files that a group had by then.
 */
final class ReplacedFiles {
    private final CommitHistory history;
    private final String partition;
    private final Map<String, Replacement> active = new HashMap<>();
    private final List<Replacement> emptyings = new ArrayList<>();

    ReplacedFiles(CommitHistory history, String partition) {
        this.history = history;
        this.partition = partition;
        for (Commit commit : history.commits()) {
            commit.metadata().replacedFileIds(partition).forEach(fileId -> active.put(fileId, Replacement.of(commit)));
            if (Replacement.emptiesPartition(commit.metadata(), partition)) {
                emptyings.add(Replacement.of(commit));
            }
        }
    }

    void removeFrom(String fileId, List<GroupFile> group) {
        Replacement named = active.get(fileId);
        if (named != null) {
            Replacement last = last(named, emptyings);
            // A write that overlapped the replacement has carried the replaced rows into its own file.
            boolean overlapped = !FileName.isFixedId(fileId)
                    && group.stream()
                            .anyMatch(file -> file.instant().isAfter(last.end())
                                    && file.builtOn.filter(last.time()::isAfter).isPresent());
            if (overlapped) {
                group.clear();
            }
            removeUpTo(last, group);
        }
        // An archived replacement is older than an active one, unless a savepoint has kept that one active.
        if (!group.isEmpty()) {
            archivedReplacement(fileId, group).ifPresent(last -> removeUpTo(last, group));
        }
    }

    private void removeUpTo(Replacement replacement, List<GroupFile> group) {
        group.removeIf(file -> !outlives(file, replacement));
        group.stream()
                .filter(file -> file.builtOn.filter(replacement.time()::isAfter).isPresent())
                .forEach(file -> file.requiredBase = Optional.empty());
    }

    private boolean outlives(GroupFile file, Replacement replacement) {
        if (file.instant().equals(replacement.time()) || file.instant().isAfter(replacement.end())) {
            return true;
        }
        // Under non-blocking concurrency control no conflict stops a write, and the order of completion decides.
        return file.log()
                && FileName.isFixedId(file.parsed.fileId())
                && history.committed().contains(file.instant())
                && history.completionTime(file.instant()).isAfter(replacement.end());
    }

    private Optional<Replacement> archivedReplacement(String fileId, List<GroupFile> group) {
        InstantTime oldest = Collections.min(Lists.transform(group, GroupFile::instant));
        if (!oldest.isBefore(history.committed().archivedBefore())
                || group.stream().anyMatch(this::showsGroupLive)) {
            return Optional.empty();
        }
        ArchiveEvidence archive = history.archive();
        return archive.replacements(partition, fileId, oldest).stream()
                .filter(this::visible)
                .max(naturalOrder())
                .map(named -> last(named, archive.emptyings(partition, oldest)))
                .filter(last -> group.stream().noneMatch(file -> appendedAfter(file, last)));
    }

    /**
     * Whether a commit after all archived ones has rewritten the group or built on its old files. If the group was
     * replaced, Hudi's writers have taken it back into use, and it holds rows that no other group has.
     */
    private boolean showsGroupLive(GroupFile file) {
        InstantTime start = history.committed().archivedBefore();
        return file.writers.stream().anyMatch(writer -> !writer.isBefore(start))
                && (!file.log() || file.builtOn.filter(start::isAfter).isPresent());
    }

    /**
     * Whether an archived write appended to the log after the replacement, which shows that the group is still in use.
     * This applies up to table version 6, where a log keeps the old instant of its slice.
     */
    private boolean appendedAfter(GroupFile file, Replacement replacement) {
        return file.log()
                && !history.properties().hasCompletionTimes()
                && file.instant().isBefore(replacement.time())
                && history.archive().namedAfter(replacement.end(), file.name);
    }

    private Replacement last(Replacement named, List<Replacement> ofWholePartition) {
        return ofWholePartition.stream().filter(this::visible).reduce(named, Comparators::max);
    }

    private boolean visible(Replacement replacement) {
        return history.committed().contains(replacement.time());
    }
}
