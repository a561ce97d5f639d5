/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.fact;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What this node knows of single base files and logs. Each fact is worked out from the whole file, and a committed file
 * does not change, so a fact holds in every snapshot that has the file.
 *
 * <p>A {@code file} below is one of {@link FileSlice#singleFiles}. The methods whose names start with {@code known}
 * read nothing, and the others read the file if the fact is not at hand.
 */
public record FileFacts(TableAccess table, TableDefinition definition, DataFiles rows) {
    private static final int CLAIM_BYTES = 200;
    private static final FactType<ClaimKey, Boolean> CLAIMS = new FactType<>(
            new CacheType<>(
                    "fileClaims",
                    (key, _) -> CLAIM_BYTES + key.file().identity().retainedBytes()),
            1,
            FactCodec.json(Boolean.class));
    private static final FactType<FileKey, KeyFilter> KEYS = new FactType<>(
            new CacheType<>("fileKeyFilters", (key, filter) -> key.identity().retainedBytes() + filter.retainedBytes()),
            1,
            new KeyFilter.Codec<>());

    /** @param appends the commits' parts of a version 6 log, as its recorded length does not always show an append */
    private record FileKey(FileIdentity identity, List<LogFile.ByteRange> appends) {}

    private record ClaimKey(FileKey file, String claim, List<ColumnReference> columns) {}

    public Optional<Boolean> knownToHold(Claim claim, FileSlice file) {
        // A payload class can give a merged row values that none of the files has.
        return file.base().isEmpty() && definition.merge().computesValues()
                ? Optional.of(false)
                : table.facts(CLAIMS).getIfPresent(key(claim, file));
    }

    /** Whether the claim holds for every row that the file stores. */
    public boolean holds(Claim claim, FileSlice file) {
        return knownToHold(claim, file)
                .orElseGet(() -> table.facts(CLAIMS)
                        .get(
                                key(claim, file),
                                () -> claim.isEvident(rows, file)
                                        || rows.visitStored(
                                                file, claim.columns(), Long.MAX_VALUE, claim::holdsForAll)));
    }

    /** Records what another node has found. */
    public void adopt(Claim claim, FileSlice file, boolean holds) {
        table.facts(CLAIMS).put(key(claim, file), holds);
    }

    public Optional<KeyFilter> knownKeys(FileSlice file) {
        return table.facts(KEYS).getIfPresent(key(file));
    }

    public KeyFilter keys(FileSlice file) {
        return table.facts(KEYS).get(key(file), () -> file.base().isPresent() ? readBaseKeys(file) : readLogKeys(file));
    }

    private KeyFilter readBaseKeys(FileSlice file) {
        try (ParquetFile parquet = ParquetFile.open(table, file.firstFile())) {
            return new KeyFilter.OfBase(parquet.readBloomFilter());
        }
    }

    private KeyFilter readLogKeys(FileSlice file) {
        IntArrayList hashes = new IntArrayList();
        rows.visitStored(file, List.of(definition.column(MetaColumns.RECORD_KEY)), Long.MAX_VALUE, page -> {
            Block keys = page.getBlock(0);
            for (int position = 0; position < keys.getPositionCount(); position++) {
                hashes.add(KeyFilter.OfLog.hash(VARCHAR.getSlice(keys, position)));
            }
            return true;
        });
        return new KeyFilter.OfLog(hashes.toIntArray());
    }

    private ClaimKey key(Claim claim, FileSlice file) {
        return new ClaimKey(key(file), claim.id(), claim.columns());
    }

    private FileKey key(FileSlice file) {
        return new FileKey(
                table.identify(file.firstFile()),
                file.base().isEmpty() && definition.appendableLogs()
                        ? file.logs().getFirst().committed()
                        : List.of());
    }
}
