/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.proof;

import static io.hudinative.metadata.HudiErrorCode.HUDI_DECRYPTION_FAILED;
import static io.hudinative.metadata.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.metadata.cache.CacheType;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.storage.StorageErrors;
import io.hudinative.metadata.type.ColumnReference;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Holds claims against a sample of a table's own rows, and caches the verdicts. */
public final class Prover {
    private static final CacheType<Key, Verdict> VERDICTS = new CacheType<>("proofs", (_, _) -> 500);
    private static final int ROWS_PER_SLICE = 32;

    private final Snapshot snapshot;
    private final RowSampler sampler;

    /** @param subject tells the claim from the table's others, and is a value */
    private record Key(long epoch, Record subject) {}

    private enum Verdict {
        HOLDS,
        FAILS,
        NO_ROWS,
        UNREADABLE
    }

    public Prover(Snapshot snapshot, RowSampler sampler) {
        this.snapshot = snapshot;
        this.sampler = sampler;
    }

    /** Whether some row of these slices fits. */
    public boolean someRowFits(Record subject, Claim claim, Iterable<FileSlice> slices) {
        return prove(subject, () -> examine(claim, slices, 1, false));
    }

    /** Whether no row contradicts the claim, of those that are read until enough have fitted. */
    public boolean everyRowFits(Record subject, Claim claim, int enough, Iterable<FileSlice> slices) {
        return prove(subject, () -> examine(claim, slices, enough, true));
    }

    /** Statistics are never encrypted. So before they answer for columns, one file shows that their keys are at hand. */
    public void checkKeys(List<ColumnReference> columns) {
        snapshot.table().cache(VERDICTS).get(new Key(snapshot.epoch(), new Decryptable(columns)), () -> {
            spreadOver(snapshot.partitions(), 1)
                    .filter(slice -> slice.base().isPresent())
                    .forEach(slice -> StorageErrors.whenReadable(() -> sampler.sample(slice, columns, 0)));
            return Verdict.HOLDS;
        });
    }

    private record Decryptable(List<ColumnReference> columns) {}

    /** A slice of each of up to so many of the partitions, which are listed as they are needed. */
    public Stream<FileSlice> spreadOver(List<String> partitions, int count) {
        int size = Math.min(count, partitions.size());
        // Those in between stand in for partitions that have no files any more.
        return IntStream.range(0, size)
                .mapToObj(step -> partitions.subList(
                        (int) ((long) step * partitions.size() / size), (int) ((step + 1L) * partitions.size() / size)))
                .flatMap(stretch ->
                        stretch.stream().flatMap(this::readableSlices).limit(1));
    }

    private Stream<FileSlice> readableSlices(String partition) {
        return unlessUnreadable(() -> snapshot.slices(partition)).stream().flatMap(found -> found.slices().stream());
    }

    /** A query must not fail on files that it does not need, so a claim stands while no file can tell. */
    private boolean prove(Record subject, Supplier<Verdict> examination) {
        Key key = new Key(snapshot.epoch(), subject);
        Verdict verdict = snapshot.table().cache(VERDICTS).get(key, examination);
        if (verdict == Verdict.NO_ROWS || verdict == Verdict.UNREADABLE) {
            snapshot.table().cache(VERDICTS).invalidate(key);
        }
        return verdict == Verdict.HOLDS || verdict == Verdict.UNREADABLE;
    }

    private Verdict examine(Claim claim, Iterable<FileSlice> candidates, int enough, boolean strict) {
        int fitting = 0;
        boolean contradicted = false;
        boolean unreadable = false;
        for (Iterator<FileSlice> slices = candidates.iterator(); fitting < enough && slices.hasNext(); ) {
            FileSlice slice = slices.next();
            Page rows = unlessUnreadable(() -> sampler.sample(slice, claim.columns(), ROWS_PER_SLICE))
                    .orElse(null);
            unreadable |= rows == null;
            for (int position = 0; rows != null && position < rows.getPositionCount(); position++) {
                Claim.Fit fit = claim.test(slice, rows, position);
                fitting += fit == Claim.Fit.FITS ? 1 : 0;
                contradicted |= fit == Claim.Fit.CONTRADICTS;
            }
            if (strict && contradicted) {
                return Verdict.FAILS;
            }
        }
        if (fitting > 0) {
            return Verdict.HOLDS;
        }
        if (contradicted) {
            return Verdict.FAILS;
        }
        return unreadable ? Verdict.UNREADABLE : Verdict.NO_ROWS;
    }

    private static <T> Optional<T> unlessUnreadable(Supplier<T> read) {
        try {
            return StorageErrors.whenReadable(read);
        } catch (TrinoException e) {
            if (HUDI_INSTANT_UNAVAILABLE.matches(e)
                    || HUDI_DECRYPTION_FAILED.matches(e)
                    || e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
