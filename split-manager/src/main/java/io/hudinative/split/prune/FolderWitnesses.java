/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.hudinative.format.HudiErrorCode.HUDI_DECRYPTION_FAILED;
import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.base.CharMatcher;
import com.google.common.collect.FluentIterable;
import com.google.common.collect.ImmutableList;
import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.Claim;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Decides whether folders that look like a column's values are those values.
 *
 * <p>A row can disagree with its folder for two reasons. A global index may have kept it there when its value changed,
 * and Hudi then shows the folder. Or the table records the simple key generator while its writer formats a time, so
 * that {@code 20240321} is no value at all. One stored row that equals its folder, a witness, tells the two apart.
 * Folders are disbelieved only if no file has a witness, so the outcome does not depend on where the search starts.
 */
final class FolderWitnesses {
    private static final FactType<Key, Finding> FINDINGS = new FactType<>(
            new CacheType<>(
                    "folderWitnesses",
                    (_, finding) -> 500
                            + finding.witness().map(FileSlice::retainedBytes).orElse(0L)),
            1,
            FactCodec.json(Finding.class));
    // Nearly always the very first row is a witness.
    private static final int FIRST_ROWS = 32;
    private static final int SLICES_TRIED_FIRST = 4;

    private final Snapshot snapshot;
    private final FileFacts facts;
    private final FolderMeaning meaning;

    /**
     * Folders that look alike are judged together. Those of two key generators differ in one of these.
     *
     * @param length of a text without letters
     */
    record Spelling(ColumnReference column, int depth, boolean escaped, boolean absent, int length) {
        private static final CharMatcher LETTER =
                CharMatcher.forPredicate(Character::isLetter).precomputed();

        static Spelling of(PartitionValue value, String path) {
            String text = value.text().orElse("");
            return new Spelling(
                    value.column(),
                    CharMatcher.is('/').countIn(path),
                    path.contains("%"),
                    value.text().isEmpty(),
                    LETTER.matchesAnyOf(text) ? 0 : text.length());
        }
    }

    private record Key(String scope, PartitionLayout layout, Spelling spelling) {}

    /** @param witness a file that has one, or empty if no file of the snapshot with this timeline has */
    private record Finding(HashCode timeline, Optional<FileSlice> witness) {}

    /**
     * The claim that a file has no witness, which is a fact like any other, so that a new commit costs only its files.
     */
    private record NoWitness(FolderClaim agrees) implements Claim {
        @Override
        public String id() {
            return "no witness";
        }

        @Override
        public List<ColumnReference> columns() {
            return agrees.columns();
        }

        @Override
        public boolean holds(Page rows, int position) {
            return !agrees.holds(rows, position);
        }
    }

    FolderWitnesses(Snapshot snapshot, FileFacts facts, FolderMeaning meaning) {
        this.snapshot = snapshot;
        this.facts = facts;
        this.meaning = meaning;
    }

    /** @param preferred slices that the scan reads anyway, where the search starts */
    boolean believes(Spelling spelling, Iterable<FileSlice> preferred) {
        Key key = new Key(
                snapshot.table().storage().cacheScope(), snapshot.definition().partitioning(), spelling);
        HashCode timeline = snapshot.timeline().fingerprint();
        Optional<Finding> known = snapshot.table().facts(FINDINGS).getIfPresent(key);
        if (known.isPresent() && known.get().timeline().equals(timeline)) {
            return known.get().witness().isPresent();
        }
        try {
            Optional<FileSlice> witness =
                    known.flatMap(Finding::witness).filter(this::stillExists).or(() -> search(spelling, preferred));
            snapshot.table().facts(FINDINGS).put(key, new Finding(timeline, witness));
            return witness.isPresent();
        } catch (TrinoException e) {
            // A query must not fail on a file that it does not need. That file may hold a witness, so the properties
            // stand.
            if (!HUDI_INSTANT_UNAVAILABLE.matches(e)
                    && !HUDI_DECRYPTION_FAILED.matches(e)
                    && !e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                StorageErrors.fileFault(e);
            }
            return true;
        }
    }

    private boolean stillExists(FileSlice file) {
        return snapshot.slices(file.partition()).find(file.fileId()).stream()
                .anyMatch(slice -> slice.singleFiles().contains(file));
    }

    private Optional<FileSlice> search(Spelling spelling, Iterable<FileSlice> preferred) {
        Predicate<String> alike = path -> {
            PartitionValue folder = folder(spelling, path);
            return folder.certainty() == PartitionValue.Certainty.EXACT
                    && Spelling.of(folder, path).equals(spelling);
        };
        // Nothing is listed unless the preferred slices have no witness.
        Iterable<String> partitions =
                () -> snapshot.partitions().stream().filter(alike).iterator();
        Optional<FileSlice> early = FluentIterable.from(preferred)
                .filter(slice -> alike.test(slice.partition()))
                .append(FluentIterable.from(partitions)
                        .transformAndConcat(path -> snapshot.slices(path).slices()))
                .limit(SLICES_TRIED_FIRST)
                .transformAndConcat(FileSlice::singleFiles)
                .firstMatch(file -> {
                    Claim none = noWitness(spelling, file);
                    return !facts.rows().visitStored(file, none.columns(), FIRST_ROWS, none::holdsForAll);
                })
                .toJavaUtil();
        return early.or(() -> snapshot.allSlices(ImmutableList.copyOf(partitions))
                .flatMap(slice -> slice.singleFiles().stream())
                .filter(file -> !facts.holds(noWitness(spelling, file), file))
                .findFirst());
    }

    private Claim noWitness(Spelling spelling, FileSlice file) {
        return new NoWitness(new FolderClaim(folder(spelling, file.partition()), meaning));
    }

    private PartitionValue folder(Spelling spelling, String path) {
        PartitionLayout layout = snapshot.definition().partitioning();
        return layout.values(path).get(layout.columns().indexOf(spelling.column()));
    }
}
