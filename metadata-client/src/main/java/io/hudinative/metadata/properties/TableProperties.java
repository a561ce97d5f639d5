/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.properties;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import io.airlift.slice.Slice;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;

/** The content of hoodie.properties, with each setting's older names and defaults. */
public record TableProperties(Map<String, String> values) {
    public static final String PATH = ".hoodie/hoodie.properties";

    private static final int OLDEST_VERSION = 3;
    private static final int NEWEST_VERSION = 9;
    private static final int READ_ATTEMPTS = 3;
    private static final int RETRY_MILLIS = 50;

    public TableProperties {
        values = ImmutableMap.copyOf(values);
    }

    /**
     * Reads the properties, or returns empty if there is no table here. A writer replaces the file in several steps and
     * keeps a backup meanwhile, so both are tried.
     */
    public static Optional<TableProperties> read(TableStorage storage) {
        MalformedException fault = null;
        for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
            for (String path : List.of(PATH, PATH + ".backup", PATH)) {
                try {
                    Optional<TableProperties> properties = storage.readCurrent(path)
                            .map(TableProperties::checkNotCut)
                            .map(TableProperties::parse);
                    if (properties.isPresent()) {
                        return properties;
                    }
                } catch (MalformedException e) {
                    fault = e;
                }
            }
            if (fault == null) {
                return Optional.empty();
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(RETRY_MILLIS));
        }
        throw StorageErrors.damaged(storage.location(), PATH, fault);
    }

    /**
     * Rejects a file that was cut short. Its keys come in no order, so the first part of it could pass for another kind
     * of table. A file that Hudi wrote starts with a comment and ends with a line break.
     */
    private static Slice checkNotCut(Slice content) {
        String text = content.toString(ISO_8859_1);
        String lastLine =
                text.substring(CharMatcher.anyOf("\r\n").lastIndexIn(text) + 1).strip();
        // A last line that a person added may lack its line break. Such a line is a comment or an index option, or it
        // repeats a key, which Hudi never does.
        String key = lastLine.substring(0, lastLine.indexOf('=') + 1);
        boolean added = (!key.isEmpty()
                        && text.lines().filter(line -> line.startsWith(key)).count() > 1)
                || lastLine.startsWith("#")
                || lastLine.startsWith("hoodie.index.")
                || lastLine.startsWith("hoodie.bucket.index.");
        checkFormat(
                lastLine.isEmpty() || added || !text.startsWith("#"),
                "it ends in the middle of a line. If it was edited by hand, add a line break");
        return content;
    }

    /** Parses any file in Java's properties format, and strips the spaces around its values. */
    public static Map<String, String> parseEntries(Slice content) {
        Properties parsed = new Properties();
        try {
            parsed.load(content.getInput());
        } catch (IOException | IllegalArgumentException e) {
            throw new MalformedException("it is not a properties file", e);
        }
        return ImmutableMap.copyOf(Maps.transformValues(Maps.fromProperties(parsed), String::strip));
    }

    public static TableProperties parse(Slice content) {
        TableProperties properties = new TableProperties(parseEntries(content));
        checkFormat(properties.get("hoodie.table.name").isPresent(), "it lacks hoodie.table.name");
        checkFormat(
                properties.get("hoodie.table.version").isPresent()
                        || (properties.get("hoodie.table.type").isPresent()
                                && properties.get("hoodie.table.checksum").isEmpty()),
                "it lacks hoodie.table.version");
        // Hudi has always written this key, and has added the checksum since table version 4.
        checkFormat(
                properties.version() < OLDEST_VERSION
                        || properties.get("hoodie.table.type").isPresent(),
                "it lacks hoodie.table.type");
        properties
                .get("hoodie.table.checksum")
                .ifPresent(checksum -> checkFormat(checksum.equals(properties.checksum()), "its checksum is wrong"));
        return properties;
    }

    /** Returns the value that {@code hoodie.table.checksum} must have. */
    public String checksum() {
        String name = get("hoodie.database.name").orElse("") + "."
                + get("hoodie.table.name").orElse("");
        return Long.toString(Hashing.crc32().hashString(name, UTF_8).padToLong());
    }

    /** Refuses the tables that this connector would misread. */
    public void checkSupported(Location table) {
        if (version() < OLDEST_VERSION || version() > NEWEST_VERSION) {
            throw unsupported(
                    table,
                    "table version %s; versions %s to %s are supported"
                            .formatted(version(), OLDEST_VERSION, NEWEST_VERSION));
        }
        String format = get("hoodie.table.format").orElse("native");
        if (!format.equalsIgnoreCase("native")) {
            throw unsupported(table, "the plug-in table format " + format);
        }
        String baseFormat = get("hoodie.table.base.file.format", "hoodie.table.ro.file.format")
                .orElse("PARQUET");
        if (!baseFormat.equalsIgnoreCase("PARQUET")) {
            throw unsupported(table, baseFormat + " base files; only Parquet is supported");
        }
    }

    public static TrinoException unsupported(Location table, String feature) {
        return new TrinoException(NOT_SUPPORTED, "Hudi table %s uses %s".formatted(table, feature));
    }

    /** The value of the first of these keys that has one. */
    public Optional<String> get(String... keys) {
        for (String key : keys) {
            String value = values.get(key);
            if (value != null && !value.isEmpty()) {
                return Optional.of(value);
            }
        }
        return Optional.empty();
    }

    public Optional<Boolean> flag(String key) {
        return get(key).map(Boolean::parseBoolean);
    }

    /** Returns an option that must be a whole number of at least zero. */
    public long number(String key, long otherwise) {
        Long value = Longs.tryParse(get(key).orElse(Long.toString(otherwise)));
        if (value == null || value < 0) {
            throw new TrinoException(
                    INVALID_TABLE_PROPERTY,
                    "The table's option %s must be a whole number, but is '%s'".formatted(key, values.get(key)));
        }
        return value;
    }

    public int positive(String key, int otherwise) {
        return Math.clamp(number(key, otherwise), 1, Integer.MAX_VALUE);
    }

    public List<String> list(String... keys) {
        return Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(get(keys).orElse(""));
    }

    public int version() {
        Integer version = Ints.tryParse(get("hoodie.table.version").orElse("0"));
        checkFormat(version != null, "hoodie.table.version is not a number");
        return version;
    }

    /**
     * Returns the version at which the table was created. Tables from before version 8 do not record it, and count as
     * version 6 at most.
     */
    public int initialVersion() {
        return get("hoodie.table.initial.version").map(Ints::tryParse).orElse(Math.min(version(), 6));
    }

    /** Whether the timeline records completion times, as it does from table version 8 on. */
    public boolean hasCompletionTimes() {
        return version() >= 8;
    }

    public boolean mergeOnRead() {
        return get("hoodie.table.type").orElse("").equalsIgnoreCase("MERGE_ON_READ");
    }

    public String timelineFolder() {
        return hasCompletionTimes() ? ".hoodie/" + get("hoodie.timeline.path").orElse("timeline") : ".hoodie";
    }

    public String historyFolder() {
        return timelineFolder() + "/"
                + (hasCompletionTimes()
                        ? get("hoodie.timeline.history.path").orElse("history")
                        : get("hoodie.archivelog.folder").orElse("archived"));
    }

    /** A downgrade writes the archive to its default folder, but leaves the property as table version 8 had it. */
    public List<String> archiveFolders() {
        return hasCompletionTimes()
                ? List.of(historyFolder())
                : Stream.of(historyFolder(), ".hoodie/archived").distinct().toList();
    }

    public boolean utcTimeline() {
        return get("hoodie.table.timeline.timezone").orElse("LOCAL").equalsIgnoreCase("UTC");
    }

    public boolean populatesMetaFields() {
        return flag("hoodie.populate.meta.fields").orElse(true);
    }

    /** The metadata table's partitions that are complete. */
    public Set<String> metadataPartitions() {
        return ImmutableSet.copyOf(Sets.difference(
                ImmutableSet.copyOf(list("hoodie.table.metadata.partitions")), unfinishedMetadataPartitions()));
    }

    public Set<String> unfinishedMetadataPartitions() {
        return ImmutableSet.copyOf(list("hoodie.table.metadata.partitions.inflight"));
    }

    public Optional<String> bootstrapSource() {
        return get("hoodie.bootstrap.base.path");
    }

    /** Whether an option's name suggests that its value is a credential. */
    public static boolean isSecret(String key) {
        return key.toLowerCase(ENGLISH).matches(".*(secret|password|token|credential|access[._]?key).*");
    }
}
