/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import io.airlift.slice.SizeOf;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.fact.Facts;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.TrinoException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The result of holding one state of the record index, and of the secondary indexes, against every row of the table.
 *
 * <p>A lookup asks that very state of the index, however old it is. Its answers then count for the files that were
 * audited, and for no others: a file that a later commit wrote is searched by itself. So a lookup depends on nothing
 * that Hudi does to its index afterwards, such as forgetting one copy of a key when another copy is written.
 *
 * @param timeline the fingerprint of the audited snapshot
 * @param doubtfulValues for each column with a secondary index, the {@link SetDigest} parts in which that index is
 *     wrong
 */
public record IndexAudit(
        HashCode timeline,
        MetadataTable.Pinned indexes,
        Map<RecordIndex.FileGroup, Verdict> verdicts,
        Map<ColumnReference, Long> doubtfulValues) {
    private static final int BYTES_PER_VERDICT = 200;
    private static final FactType<Key, IndexAudit> AUDITS = new FactType<>(
            new CacheType<>("indexAudits", (_, audit) -> audit.retainedBytes()),
            1,
            FactCodec.<Key, Stored>json(Stored.class).compressed().via(IndexAudit::stored, IndexAudit::of));
    private static final FactType<CoverageKey, Coverage> COVERAGE = new FactType<>(
            new CacheType<>(
                    "indexAuditCoverage",
                    (_, coverage) -> estimatedSizeOf(coverage.openPartitions(), SizeOf::estimatedSizeOf)),
            1,
            FactCodec.json(Coverage.class));
    private static final CacheType<IntactKey, Boolean> INTACT = new CacheType<>("indexAuditsIntact", (_, _) -> 500);
    // Another audit reads the whole index, which a few new base files do not justify.
    private static final int SLICES_PER_UNAUDITED_BASE = 50;
    // The keys of unaudited logs are held in the cache, in about four bytes for each hundred of the log.
    private static final int LOG_BYTES_PER_CACHE_BYTE = 4;

    private record Key(String scope, RecordKeys keys, MergeRules rules) {
        static Key of(Snapshot snapshot) {
            TableDefinition table = snapshot.definition();
            return new Key(snapshot.table().storage().cacheScope(), table.keys(), table.merge());
        }
    }

    private record CoverageKey(HashCode auditedIndexes, HashCode snapshot) {}

    private record IntactKey(List<StoredFile> firstFiles, HashCode presentIndexes) {}

    /** The audit as JSON, whose maps can have only texts as keys. */
    private record Stored(
            HashCode timeline,
            MetadataTable.Pinned indexes,
            List<Verdict> verdicts,
            List<ColumnReference> columns,
            List<Long> doubtfulValues) {}

    /**
     * @param doubtfulKeys the {@link SetDigest} parts in which the index does not name exactly the slice's keys
     * @param spelled whether the key columns of every row spell its record key
     */
    public record Verdict(FileSlice slice, long doubtfulKeys, boolean spelled) {
        public int fileCount() {
            return (slice.base().isPresent() ? 1 : 0) + slice.logs().size();
        }

        /** Those of the keys that the slice may hold although the index does not say so. */
        public List<String> doubtfulAmong(List<String> keys) {
            return doubtfulKeys == 0
                    ? List.of()
                    : keys.stream()
                            .filter(key -> (SetDigest.maskOf(key) & doubtfulKeys) != 0)
                            .toList();
        }
    }

    /**
     * How far the audit accounts for a snapshot.
     *
     * @param openPartitions those that may hold a key which the audited index does not place there
     * @param outdated whether so much has been written since that another audit is worth its cost
     */
    public record Coverage(List<String> openPartitions, boolean outdated) {}

    /** @param snapshot is of a table that has a record index now */
    public static Optional<IndexAudit> latest(Snapshot snapshot) {
        TableAccess table = snapshot.table();
        HashCode present = snapshot.present()
                .currentIndex(RecordIndex.PARTITION)
                .orElseThrow()
                .contentKey();
        return audits(snapshot)
                .getIfPresent(Key.of(snapshot))
                .filter(audit -> audit.ask(
                                snapshot,
                                _ -> table.cache(INTACT)
                                        .get(
                                                new IntactKey(audit.indexes.firstFiles(), present),
                                                () -> audit.indexes.isIntact(table.storage())))
                        .orElse(false));
    }

    void publish(Snapshot snapshot) {
        audits(snapshot).put(Key.of(snapshot), this);
    }

    private static Facts<Key, IndexAudit> audits(Snapshot snapshot) {
        return snapshot.definition().forMergedFacts(snapshot.table()).facts(AUDITS);
    }

    private static IndexAudit of(Stored stored) {
        return new IndexAudit(
                stored.timeline(),
                stored.indexes(),
                Maps.uniqueIndex(stored.verdicts(), verdict -> RecordIndex.FileGroup.of(verdict.slice())),
                Maps.toMap(
                        stored.columns(),
                        column -> stored.doubtfulValues().get(stored.columns().indexOf(column))));
    }

    private Stored stored() {
        return new Stored(
                timeline,
                indexes,
                List.copyOf(verdicts.values()),
                List.copyOf(doubtfulValues.keySet()),
                List.copyOf(doubtfulValues.values()));
    }

    /**
     * Runs a lookup in the audited state of the indexes. It is empty if that state cannot be read, which is usual once
     * Hudi has cleaned the metadata table, and the audit is then forgotten.
     */
    public <T> Optional<T> ask(Snapshot snapshot, Function<MetadataTable, T> lookup) {
        try {
            return Optional.of(lookup.apply(indexes.open(snapshot.table())));
        } catch (TrinoException e) {
            if (!HUDI_REGION_UNAVAILABLE.matches(e)) {
                StorageErrors.fileFault(e);
                audits(snapshot).invalidate(Key.of(snapshot));
            }
            return Optional.empty();
        }
    }

    /** Whether the audited secondary index on the column lists exactly the rows that have these values. */
    public boolean vouchesFor(ColumnReference column, List<String> values) {
        long doubtful = doubtfulValues.getOrDefault(column, -1L);
        return values.stream().allMatch(value -> (SetDigest.maskOf(value) & doubtful) == 0);
    }

    /** The verdict on the slice's file group, if the slice is the audited one with at most some more logs. */
    public Optional<Verdict> verdictOn(FileSlice slice, TableDefinition table) {
        return Optional.ofNullable(verdicts.get(RecordIndex.FileGroup.of(slice)))
                .filter(verdict -> continues(slice, verdict.slice(), table.appendableLogs()));
    }

    private static boolean continues(FileSlice slice, FileSlice audited, boolean appendableLogs) {
        int logs = audited.logs().size();
        if (!slice.base().map(BaseFile::name).equals(audited.base().map(BaseFile::name))
                || slice.logs().size() < logs) {
            return false;
        }
        List<LogFile> first = slice.logs().subList(0, logs);
        // On table version 6 a log can keep its name while a commit is appended to it, or one of its commits is undone.
        return appendableLogs
                ? first.equals(audited.logs())
                        && audited.committed().completed().stream().allMatch(slice.committed()::contains)
                : Lists.transform(first, LogFile::name).equals(Lists.transform(audited.logs(), LogFile::name));
    }

    /** It walks the snapshot's slices once, so that its lookups need not. */
    public Coverage coverage(Snapshot snapshot) {
        CoverageKey key = new CoverageKey(indexes.contentKey(), snapshot.contentKey());
        return snapshot.definition()
                .forMergedFacts(snapshot.table())
                .facts(COVERAGE)
                .get(key, () -> walk(snapshot));
    }

    private Coverage walk(Snapshot snapshot) {
        Set<String> open = new LinkedHashSet<>();
        long unauditedBases = 0;
        long unauditedLogBytes = 0;
        for (FileSlice slice : (Iterable<FileSlice>) snapshot.allSlices(snapshot.partitions())::iterator) {
            Optional<Verdict> verdict = verdictOn(slice, snapshot.definition());
            List<FileSlice> files = slice.singleFiles();
            List<FileSlice> unaudited =
                    files.subList(verdict.map(Verdict::fileCount).orElse(0), files.size());
            boolean misspelled = snapshot.definition().keys().derivable()
                    && !verdict.map(Verdict::spelled).orElse(true);
            if (!unaudited.isEmpty() || misspelled || verdict.orElseThrow().doubtfulKeys() != 0) {
                open.add(slice.partition());
            }
            unauditedBases += verdict.isEmpty() && slice.base().isPresent() ? 1 : 0;
            unauditedLogBytes +=
                    unaudited.stream().mapToLong(FileSlice::logBytes).sum();
        }
        return new Coverage(
                List.copyOf(open),
                unauditedBases * SLICES_PER_UNAUDITED_BASE > verdicts.size()
                        || unauditedLogBytes / LOG_BYTES_PER_CACHE_BYTE
                                > snapshot.table().caches().maxBytes());
    }

    private long retainedBytes() {
        return Stream.concat(
                        verdicts.values().stream().map(Verdict::slice),
                        indexes.shards().values().stream().flatMap(List::stream))
                .mapToLong(slice -> BYTES_PER_VERDICT + slice.retainedBytes())
                .sum();
    }
}
