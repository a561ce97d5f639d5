/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparing;

import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A table's files in memory, from which its earlier states and its partial copies are cut. */
record TableFiles(SortedMap<String, byte[]> contents) {
    private static final Pattern INSTANT = Pattern.compile("20\\d{15}");
    private static final Map<String, TableFiles> LOADED = new ConcurrentHashMap<>();

    static TableFiles of(String testTable) {
        return LOADED.computeIfAbsent(testTable, TableFiles::load);
    }

    private static TableFiles load(String testTable) {
        try {
            Path folder = TestTables.unpack(testTable, Files.createTempDirectory("table-"));
            SortedMap<String, byte[]> contents = new TreeMap<>();
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    contents.put(folder.relativize(file).toString(), Files.readAllBytes(file));
                }
            }
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
            return new TableFiles(contents);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The completed writes of the active timeline, as they became visible. */
    List<TimelineInstant> commits() {
        return contents.keySet().stream()
                .flatMap(path -> instant(path).stream())
                .filter(instant -> instant.write() && instant.completed())
                .sorted(comparing(TimelineInstant::cursor))
                .toList();
    }

    /** With its timeline as it was when this many of its commits had completed. */
    TableFiles after(int commits) {
        if (commits == commits().size()) {
            return this;
        }
        TimelineInstant last = commits().get(commits - 1);
        InstantTime moment = last.completionTime().orElse(last.time());
        return without(path -> instant(path)
                .filter(instant ->
                        instant.completionTime().orElse(instant.time()).compareTo(moment) > 0)
                .isPresent());
    }

    /** With no file of one commit, which is counted from 1. */
    TableFiles withoutCommit(int number) {
        return without(
                path -> writer(path).equals(commits().get(number - 1).time().text()));
    }

    /** The base and log files of one commit, which is counted from 1. */
    List<String> dataFiles(int number) {
        String time = commits().get(number - 1).time().text();
        return contents.keySet().stream()
                .filter(path -> isData(path) && writer(path).equals(time))
                .toList();
    }

    TableFiles without(Predicate<String> path) {
        return new TableFiles(new TreeMap<>(Maps.filterKeys(contents, path.negate()::test)));
    }

    /** With these lines in place of the comments in which the writer of its properties shows its time zone. */
    TableFiles withPropertiesComment(String lines) {
        SortedMap<String, byte[]> changed = new TreeMap<>(contents);
        String properties = new String(contents.get(TableProperties.PATH), ISO_8859_1);
        changed.put(TableProperties.PATH, (lines + properties.replaceAll("(?m)^#.*\n", "")).getBytes(ISO_8859_1));
        return new TableFiles(changed);
    }

    TableFiles cut(String path, int length) {
        SortedMap<String, byte[]> changed = new TreeMap<>(contents);
        changed.put(path, Arrays.copyOf(contents.get(path), length));
        return new TableFiles(changed);
    }

    TableFiles garbled(String path, Random random) {
        byte[] content = contents.get(path).clone();
        content[random.nextInt(content.length)] ^= (byte) random.nextInt(1, 256);
        SortedMap<String, byte[]> changed = new TreeMap<>(contents);
        changed.put(path, content);
        return new TableFiles(changed);
    }

    /** The instant that wrote a file, or empty text for the files that are there from the start. */
    String writer(String path) {
        String name = new StoredFile(path, 0, 0).name();
        // A log of table version 6 is named for its slice, so only its block says who wrote it.
        Matcher found = INSTANT.matcher(
                name.contains(".log.") ? new String(contents.get(path), ISO_8859_1) + " " + name : name);
        return name.contains(".log.")
                        && contents.containsKey(".hoodie/timeline/" + first(name) + ".deltacommit.requested")
                ? first(name)
                : found.find() ? found.group() : "";
    }

    private static String first(String text) {
        return INSTANT.matcher(text)
                .results()
                .map(MatchResult::group)
                .findFirst()
                .orElse("");
    }

    void writeTo(Path folder) {
        try {
            if (Files.exists(folder)) {
                MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
            }
            for (Map.Entry<String, byte[]> file : contents.entrySet()) {
                Path target = folder.resolve(file.getKey());
                Files.createDirectories(target.getParent());
                Files.write(target, file.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static boolean isData(String path) {
        return !path.startsWith(".hoodie/")
                && FileName.parse(new StoredFile(path, 0, 0).name()).isPresent();
    }

    private static Optional<TimelineInstant> instant(String path) {
        StoredFile file = new StoredFile(path, 0, 0);
        return Set.of(".hoodie", ".hoodie/timeline").contains(file.folder())
                ? TimelineInstant.parse(file)
                : Optional.empty();
    }
}
