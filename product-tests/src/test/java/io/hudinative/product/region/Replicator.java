/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.region;

import static java.util.Comparator.comparing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Writes a finished table into a primary again, commit by commit, and copies its files on in a seeded random order. */
public final class Replicator {
    private static final Pattern INSTANT = Pattern.compile("\\d{17}");

    private final Path source;
    private final Path primary;
    private final Path replica;
    private final Path staging;
    private final Random random;
    private final List<String> commits;
    private final List<Path> files;
    private final List<Path> backlog = new ArrayList<>();
    private volatile int committed;

    /** @param staging outside the buckets: an object appears whole or not at all */
    public Replicator(Path source, Path primary, Path replica, Path staging, long seed) throws IOException {
        this.source = source;
        this.primary = primary;
        this.replica = replica;
        this.staging = staging;
        this.random = new Random(seed);
        try (Stream<Path> all = Files.walk(source)) {
            files = all.filter(Files::isRegularFile)
                    .map(source::relativize)
                    .sorted(comparing(Replicator::step).thenComparing(Path::toString))
                    .toList();
        }
        commits = files.stream()
                .filter(file -> step(file) == 3)
                .map(Replicator::instant)
                .toList();
    }

    public int commits() {
        return commits.size();
    }

    public int committed() {
        return committed;
    }

    public void commit() throws IOException {
        for (Path file : files) {
            if (commits.stream()
                            .filter(commit -> commit.compareTo(instant(file)) < 0)
                            .count()
                    == committed) {
                copy(source, primary, file);
                backlog.add(file);
            }
        }
        committed++;
    }

    /** Copies this share of the files that wait. */
    void replicate(double share) throws IOException {
        Collections.shuffle(backlog, random);
        for (long left = (long) Math.ceil(share * backlog.size()); left > 0; left--) {
            copy(primary, replica, backlog.removeLast());
        }
    }

    void finish() throws IOException {
        while (committed < commits()) {
            commit();
        }
        replicate(1);
    }

    private void copy(Path from, Path to, Path file) throws IOException {
        Path staged = Files.copy(from.resolve(file), staging.resolve("staged"));
        Files.createDirectories(to.resolve(file).getParent());
        Files.move(staged, to.resolve(file), StandardCopyOption.ATOMIC_MOVE);
    }

    /** A writer announces a commit, writes its files, commits them to the metadata table, and then completes it. */
    private static int step(Path file) {
        String name = file.getFileName().toString();
        if (name.endsWith(".requested") || name.endsWith(".inflight")) {
            return 0;
        }
        if (!name.endsWith("commit")) {
            return 1;
        }
        return file.startsWith(".hoodie/metadata") ? 2 : 3;
    }

    private static String instant(Path file) {
        return INSTANT.matcher(file.getFileName().toString())
                .results()
                .map(MatchResult::group)
                .findFirst()
                .orElse("");
    }
}
