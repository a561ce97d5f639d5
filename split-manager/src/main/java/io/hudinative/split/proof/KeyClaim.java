/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.proof;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.type.ColumnReference;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.List;
import java.util.stream.IntStream;

/** That a row's key columns spell its record key, in one of the ways that Hudi's own generators do. */
public record KeyClaim(RecordKeys keys, ColumnReference recordKey) implements Claim {
    private static final int SLICES = 8;
    private static final int ENOUGH_ROWS = 32;

    public static KeyClaim of(TableDefinition table) {
        return new KeyClaim(table.keys(), table.column(MetaColumns.RECORD_KEY));
    }

    /** @param preferred slices that the scan reads anyway */
    public boolean holds(Snapshot snapshot, Prover prover, List<FileSlice> preferred) {
        Iterable<FileSlice> spread =
                () -> prover.spreadOver(snapshot.partitions(), SLICES).iterator();
        return prover.everyRowFits(this, this, ENOUGH_ROWS, Iterables.concat(preferred, spread));
    }

    @Override
    public List<ColumnReference> columns() {
        return ImmutableList.<ColumnReference>builder()
                .addAll(keys.fields())
                .add(recordKey)
                .build();
    }

    @Override
    public Fit test(FileSlice slice, Page rows, int position) {
        int count = keys.fields().size();
        List<Block> values = IntStream.range(0, count)
                .mapToObj(field -> rows.getBlock(field).getRegion(position, 1))
                .toList();
        Block stored = rows.getBlock(count);
        return Fit.of(!stored.isNull(position)
                && keys.spells(values, VARCHAR.getSlice(stored, position).toStringUtf8()));
    }
}
