/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.base.CharMatcher;
import com.google.common.collect.FluentIterable;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.partition.SyncedPartitioning;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.type.ColumnReference;
import io.hudinative.split.proof.Claim;
import io.hudinative.split.proof.Prover;
import io.trino.spi.Page;
import io.trino.spi.predicate.Domain;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a table's folders say of its partition columns, as far as its rows confirm it: some catalogs record the simple
 * key generator whatever the writer uses. One instance serves one scan.
 *
 * <p>A plain folder is taken for the value if some row agrees, as a global index can keep a changed row in its folder,
 * and Hudi then shows the folder. A formatted time must fit every row that is looked at.
 */
public final class PartitionFolders {
    private static final int PARTITIONS = 8;
    private static final int ENOUGH_TIMES = 128;
    private static final CharMatcher LETTER =
            CharMatcher.forPredicate(Character::isLetter).precomputed();

    private final Snapshot snapshot;
    private final Prover prover;
    private final PartitionLayout layout;
    private final FolderMeaning meaning;
    private final SyncedPartitioning synced;
    private final List<ColumnReference> columns;
    private final Map<Spelling, Boolean> verdicts = new HashMap<>();
    private List<FileSlice> preferredSlices = List.of();
    private List<String> preferredPartitions = List.of();

    /**
     * Folders that look alike are proved together. Those of two key generators differ in one of these.
     *
     * @param length of a text without letters
     */
    private record Spelling(
            ColumnReference column,
            PartitionValue.Certainty certainty,
            int depth,
            boolean escaped,
            boolean absent,
            int length) {
        static Spelling of(PartitionValue value, String path) {
            String text = value.text().orElse("");
            return new Spelling(
                    value.column(),
                    value.certainty(),
                    CharMatcher.is('/').countIn(path),
                    path.contains("%"),
                    value.text().isEmpty(),
                    LETTER.matchesAnyOf(text) ? 0 : text.length());
        }
    }

    public PartitionFolders(Snapshot snapshot, Prover prover, SyncedPartitioning synced) {
        this.snapshot = snapshot;
        this.prover = prover;
        this.layout = snapshot.definition().partitioning();
        this.meaning = new FolderMeaning(snapshot.properties());
        this.synced = synced;
        this.columns = ImmutableList.<ColumnReference>builder()
                .addAll(layout.columns())
                .addAll(synced.extraColumns(snapshot.definition().schema()))
                .build();
    }

    /** Has proofs start with these slices, which the scan reads anyway. */
    public void preferSlices(List<FileSlice> slices) {
        preferredSlices = slices;
    }

    void preferPartitions(List<String> partitions) {
        preferredPartitions = partitions;
    }

    FolderMeaning meaning() {
        return meaning;
    }

    List<ColumnReference> columns() {
        return columns;
    }

    /** What the path would say if the table's properties were right. It costs no read. */
    List<PartitionValue> claimed(String path) {
        List<PartitionValue> extra = synced.values(snapshot.definition().schema(), path);
        return extra.isEmpty()
                ? layout.values(path)
                : ImmutableList.<PartitionValue>builder()
                        .addAll(layout.values(path))
                        .addAll(extra)
                        .build();
    }

    /** The columns that have one value in the whole partition, whatever its files hold. */
    public List<PartitionValue> constants(String path) {
        return claimed(path).stream()
                .filter(value -> value.certainty() == PartitionValue.Certainty.EXACT && confirmed(value, path))
                .toList();
    }

    /** Whether most of a few partitions give the column's value in their path. */
    public boolean mostlyConstant(ColumnReference column) {
        List<String> paths = snapshot.partitions();
        int size = Math.min(PARTITIONS, paths.size());
        long constant = IntStream.range(0, size)
                .filter(step -> isConstant(column, paths.get((int) ((long) step * paths.size() / size))))
                .count();
        return 2 * constant >= size;
    }

    boolean mayBeConstant(ColumnReference column) {
        int part = layout.columns().indexOf(column);
        return part < 0
                ? columns().contains(column)
                : layout.parts().get(part).certainty() == PartitionValue.Certainty.EXACT;
    }

    boolean isConstant(ColumnReference column, String path) {
        return mayBeConstant(column)
                && constants(path).stream().anyMatch(value -> value.column().equals(column));
    }

    /** Whether the folder is a formatted time that none of the column's wanted values fall into. */
    boolean timeExcludes(ColumnReference column, Domain domain, String path) {
        return layout.columns().contains(column)
                && layout.values(path).stream()
                        .anyMatch(value -> value.column().equals(column)
                                && value.certainty() == PartitionValue.Certainty.TIME_BUCKET
                                && !meaning.allows(value, domain)
                                && confirmed(value, path));
    }

    boolean confirmed(PartitionValue value, String path) {
        int part = layout.columns().indexOf(value.column());
        return part < 0 || verdicts.computeIfAbsent(Spelling.of(value, path), spelling -> prove(spelling, part));
    }

    private boolean prove(Spelling spelling, int part) {
        Claim claim = new FolderClaim(spelling.column(), part, layout, meaning);
        Predicate<String> alike =
                path -> Spelling.of(layout.values(path).get(part), path).equals(spelling);
        Iterable<FileSlice> spread = () -> sample(snapshot.partitions().stream().filter(alike), PARTITIONS);
        if (spelling.certainty() == PartitionValue.Certainty.TIME_BUCKET) {
            return prover.everyRowFits(spelling, claim, ENOUGH_TIMES, spread);
        }
        Iterable<FileSlice> read =
                Iterables.limit(Iterables.filter(preferredSlices, slice -> alike.test(slice.partition())), 1);
        Iterable<FileSlice> listed =
                () -> sample(preferredPartitions.stream().filter(alike).limit(1), 1);
        // Rows that were kept in their folder can fill a file, so at last the partitions' other slices are tried.
        Iterable<FileSlice> others = FluentIterable.from(spread)
                .transformAndConcat(first -> Iterables.limit(
                        Iterables.skip(snapshot.slices(first.partition()).slices(), 1), PARTITIONS));
        return prover.someRowFits(spelling, claim, FluentIterable.concat(read, listed, spread, others));
    }

    private Iterator<FileSlice> sample(Stream<String> partitions, int count) {
        return prover.spreadOver(partitions.toList(), count).iterator();
    }

    private record FolderClaim(ColumnReference column, int part, PartitionLayout layout, FolderMeaning meaning)
            implements Claim {
        @Override
        public List<ColumnReference> columns() {
            return List.of(column);
        }

        @Override
        public Fit test(FileSlice slice, Page rows, int position) {
            return Fit.of(meaning.allows(layout.values(slice.partition()).get(part), rows.getBlock(0), position));
        }
    }
}
