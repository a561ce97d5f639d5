/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import io.hudinative.metadata.fact.Claim;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.fact.KeyFilter;
import io.hudinative.metadata.slice.FileSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The facts about files that one scan's planning consults. It notes those that it lacks, so that later scans have them. */
public final class PlanningFacts {
    private static final int MAX_NOTED = 10_000;

    private final FileFacts facts;
    private final BackgroundChecks checks;
    private final List<Missing> missing = new ArrayList<>();

    private record Missing(long bytes, Consumer<FileFacts> workOut) {}

    public PlanningFacts(FileFacts facts, BackgroundChecks checks) {
        this.facts = facts;
        this.checks = checks;
    }

    /** Reads of rows, and facts that are worked out on the spot. */
    public FileFacts files() {
        return facts;
    }

    public BackgroundChecks checks() {
        return checks;
    }

    /** Whether the claim is known to hold for every file of the slice. */
    public boolean confirms(Claim claim, FileSlice slice) {
        return verdict(claim, slice.singleFiles(), _ -> true).orElse(false);
    }

    /**
     * False if the claim is known to fail for one of the files, and else empty if some file has not been checked.
     *
     * @param worthChecking picks the unchecked files to check in the background
     */
    public Optional<Boolean> verdict(Claim claim, List<FileSlice> files, Predicate<FileSlice> worthChecking) {
        List<FileSlice> unchecked = new ArrayList<>();
        for (FileSlice file : files) {
            Optional<Boolean> holds = facts.knownToHold(claim, file);
            if (holds.isEmpty()) {
                unchecked.add(file);
            } else if (!holds.get()) {
                return holds;
            }
        }
        unchecked.stream().filter(worthChecking).forEach(file -> note(file, later -> later.holds(claim, file)));
        return unchecked.isEmpty() ? Optional.of(true) : Optional.empty();
    }

    /** @param worthChecking whether to read the file's keys in the background if they are not known */
    public Optional<KeyFilter> keys(FileSlice file, boolean worthChecking) {
        Optional<KeyFilter> known = facts.knownKeys(file);
        if (known.isEmpty() && worthChecking) {
            note(file, later -> later.keys(file));
        }
        return known;
    }

    private synchronized void note(FileSlice file, Consumer<FileFacts> workOut) {
        if (missing.size() < MAX_NOTED) {
            missing.add(new Missing(file.baseBytes() + file.logBytes(), workOut));
        }
    }

    /** Hands the facts that were found missing to the background checks. */
    public synchronized void requestMissing() {
        List<Missing> wanted = List.copyOf(missing);
        missing.clear();
        if (wanted.isEmpty()) {
            return;
        }
        checks.request("files", (_, later, maxBytes) -> {
            List<Runnable> steps = new ArrayList<>();
            long bytes = 0;
            for (Missing fact : wanted) {
                bytes += fact.bytes();
                if (bytes <= maxBytes) {
                    steps.add(() -> fact.workOut().accept(later));
                }
            }
            return steps;
        });
    }
}
