/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of a Hudi table on local disk. */
record TableFolder(Path path) {
    private static final Pattern COMPLETED = Pattern.compile("(\\d+)(?:_(\\d+))?\\.(commit|deltacommit|replacecommit)");

    /** A completed commit. Its name holds a completion time from table version 8. */
    record Commit(String requested, Optional<String> completed, Path file) {}

    String name() {
        return path.getFileName().toString();
    }

    Path sibling(String suffix) {
        return path.resolveSibling(name() + suffix);
    }

    Properties properties() throws IOException {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(path.resolve(".hoodie/hoodie.properties"))) {
            properties.load(reader);
        }
        return properties;
    }

    boolean hasSchemaHistory() throws IOException {
        return list(path.resolve(".hoodie/.schema")).stream()
                .anyMatch(file -> file.toString().endsWith("schemacommit"));
    }

    List<Path> timelineFiles() throws IOException {
        Path timeline = path.resolve(".hoodie/timeline");
        return list(Files.isDirectory(timeline) ? timeline : timeline.getParent());
    }

    /** Returns the table's commits, oldest first. */
    List<Commit> commits() throws IOException {
        List<Commit> commits = new ArrayList<>();
        for (Path file : timelineFiles()) {
            Matcher name = COMPLETED.matcher(file.getFileName().toString());
            if (name.matches()) {
                commits.add(new Commit(name.group(1), Optional.ofNullable(name.group(2)), file));
            }
        }
        return commits;
    }

    void archiveTo(Path archive) throws IOException, InterruptedException {
        // The pax format keeps fractions of seconds: Hudi 1.x takes a version 6 commit's completion time from its
        // file's modification time.
        Process tar = new ProcessBuilder(
                        "tar",
                        "--format=pax",
                        "--pax-option=delete=atime,delete=ctime",
                        "--exclude=.*.crc",
                        "--sort=name",
                        "--owner=0",
                        "--group=0",
                        "--numeric-owner",
                        "-cJf",
                        archive.toString(),
                        "-C",
                        path.toString(),
                        ".")
                .inheritIO()
                .start();
        if (tar.waitFor() != 0) {
            throw new IOException("tar failed for " + path);
        }
    }

    private static List<Path> list(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }
}
