/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.hudinative.format.avro.AvroContainer;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.LogFileScanner;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.ArchivedActions.Detail;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One file of the archived timeline. Since table version 8 it is a Parquet file with a row for each action. Before, it
 * is a log file of Avro blocks, with a record for each state of each action.
 */
record ArchiveFile(StoredFile file) {
    static final Pattern PARQUET_NAME = Pattern.compile("(\\d+)_(\\d+)_\\d+\\.parquet");
    static final Pattern LOG_NAME = Pattern.compile("\\.commits_\\.archive\\.(\\d{1,9})(?:_.*)?");

    private static final CacheType<Key, ArchivedActions> CONTENTS =
            new CacheType<>("archiveFiles", (key, actions) -> key.file().retainedBytes() + actions.retainedBytes());
    private static final CacheType<Key, ReadLog> LAST_READ = new CacheType<>(
            "archiveLogEnds",
            (key, read) -> key.file().retainedBytes() + read.actions().retainedBytes());

    private static final int WINDOW_BYTES = 1 << 20;
    // Storage that shows a time before Hudi existed has not kept the real one.
    private static final Instant EARLIEST_REAL_TIME = Instant.parse("2016-01-01T00:00:00Z");
    private static final Duration ZONES_AND_CLOCK_ERRORS = Duration.ofDays(2);

    private record Key(FileIdentity file, Detail detail) {}

    /** How far a log was read. The hash of the last block tells a log that has grown from another of the same name. */
    private record ReadLog(long lastOffset, int lastLength, long lastHash, ArchivedActions actions) {}

    /** Whether the file may hold an action that was requested at or after the time, going by its name or its age. */
    boolean mayHoldSince(InstantTime time) {
        Matcher name = PARQUET_NAME.matcher(file.name());
        if (name.matches()) {
            return !time.isAfter(InstantTime.of(name.group(2)));
        }
        Instant modified = Instant.ofEpochMilli(file.modifiedMillis());
        return modified.isBefore(EARLIEST_REAL_TIME)
                || !time.isAfter(InstantTime.of(modified.plus(ZONES_AND_CLOCK_ERRORS), ZoneOffset.UTC));
    }

    boolean mayHold(InstantTime time) {
        Matcher name = PARQUET_NAME.matcher(file.name());
        return mayHoldSince(time) && !(name.matches() && time.isBefore(InstantTime.of(name.group(1))));
    }

    /** Returns a sort key that orders the files of one archive by their first actions. */
    String order() {
        Matcher log = LOG_NAME.matcher(file.name());
        return log.matches() ? Strings.padStart(log.group(1), 9, '0') : file.name();
    }

    ArchivedActions read(TableAccess table, Detail wanted) {
        boolean log = LOG_NAME.matcher(file.name()).matches();
        // A log must be read whole even for the times alone, so its replacements are kept from the same read.
        Detail detail = log ? Comparators.max(wanted, Detail.REPLACEMENTS) : wanted;
        WeighedCache<Key, ArchivedActions> cache = table.cache(CONTENTS);
        return cache.getIfPresent(new Key(table.identify(file), Detail.FILES))
                .orElseGet(() -> cache.get(
                        new Key(table.identify(file), detail),
                        () -> table.parse(
                                file.path(), () -> log ? readLog(table, detail) : readParquet(table, detail))));
    }

    private ArchivedActions readParquet(TableAccess table, Detail detail) {
        try (ParquetFile parquet = ParquetFile.open(table, file)) {
            ArchivedActions actions = new ArchivedActions();
            Set<String> kinds = new HashSet<>();
            if (detail != Detail.FILES) {
                parquet.forEachBinaryRow(List.of("instanttime", "completiontime", "action"), row -> {
                    kinds.add(row.get(2).toStringUtf8());
                    addRow(actions, row, Detail.TIMES);
                });
            }
            // The bodies are nearly all of the file, so they are read only if one of them is wanted.
            if (detail == Detail.FILES || (detail == Detail.REPLACEMENTS && kinds.contains("replacecommit"))) {
                parquet.forEachBinaryRow(
                        List.of("instanttime", "completiontime", "action", "metadata"),
                        row -> addRow(actions, row, detail));
            }
            return actions;
        }
    }

    private static void addRow(ArchivedActions actions, List<Slice> row, Detail detail) {
        String action = row.get(2).toStringUtf8();
        if (action.endsWith("commit")) {
            actions.addWrite(
                    InstantTime.of(row.get(0).toStringUtf8()),
                    InstantTime.of(row.get(1).toStringUtf8()),
                    needsBody(action, detail) ? CommitMetadataParser.parse(row.get(3)) : CommitMetadata.EMPTY);
        } else if (action.equals("rollback") && detail == Detail.FILES && AvroContainer.hasMagic(row.get(3))) {
            actions.addRollback(AvroContainer.readRecord(row.get(3)));
        }
    }

    private static boolean needsBody(String action, Detail detail) {
        return detail == Detail.FILES || (detail == Detail.REPLACEMENTS && action.equals("replacecommit"));
    }

    /** On HDFS, archival appends to the newest log. Then only the blocks that are new are read. */
    private ArchivedActions readLog(TableAccess table, Detail detail) {
        Key anyLength = new Key(table.identify(new StoredFile(file.path(), 0, 0)), detail);
        try (FileBytes bytes = new PrefetchedBytes(table.storage().open(file), WINDOW_BYTES)) {
            Optional<ReadLog> before = table.cache(LAST_READ)
                    .getIfPresent(anyLength)
                    .filter(read -> read.lastOffset() + read.lastLength() < file.length()
                            && XxHash64.hash(bytes.read(read.lastOffset(), read.lastLength())) == read.lastHash());
            ArchivedActions actions = before.map(read -> read.actions().copy()).orElseGet(ArchivedActions::new);
            AtomicReference<ReadLog> last = new AtomicReference<>();
            LogFileScanner.scanArchive(
                    bytes,
                    before.map(read -> read.lastOffset() + read.lastLength()).orElse(0L),
                    block -> {
                        checkFormat(block.type() == LogBlock.Type.AVRO, "it holds a block that is not of Avro records");
                        checkFormat(block.contentLength() <= Commit.MAX_INSTANT_BYTES, "a block is too long");
                        Slice content = bytes.read(block.contentOffset(), (int) block.contentLength());
                        ByteCursor records = new ByteCursor(content);
                        records.take(Integer.BYTES);
                        for (int count = records.readInt(); count > 0; count--) {
                            addEntry(
                                    actions,
                                    AvroValue.of(block.requireSchema(), records.readSlice(records.readInt())),
                                    detail);
                        }
                        last.set(new ReadLog(block.contentOffset(), content.length(), XxHash64.hash(content), actions));
                    });
            if (last.get() != null) {
                table.cache(LAST_READ).put(anyLength, last.get());
            }
            return actions;
        }
    }

    private static void addEntry(ArchivedActions actions, AvroValue entry, Detail detail) {
        if (!entry.field("actionState").asString("COMPLETED").equals("COMPLETED")) {
            return;
        }
        String action = entry.field("actionType").asString("");
        if (action.endsWith("commit")) {
            String time = entry.field("commitTime").asString("");
            AvroValue body = entry.field(
                    action.equals("replacecommit") ? "hoodieReplaceCommitMetadata" : "hoodieCommitMetadata");
            actions.addWrite(
                    InstantTime.of(time),
                    Comparators.max(
                            InstantTime.of(time),
                            InstantTime.of(entry.field("stateTransitionTime").asString(""))),
                    needsBody(action, detail) ? CommitMetadataParser.fromAvro(body) : CommitMetadata.EMPTY);
        } else if (action.equals("rollback")) {
            actions.addRollback(entry.field("hoodieRollbackMetadata"));
        }
    }
}
