/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.sink;

import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;

import com.google.common.base.Suppliers;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.writer.group.WriteTask;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Gives rows their record keys and partitions. */
final class RowIdentities {
    private static final Pattern COLON_IN_FIRST_FOLDER = Pattern.compile("^[^/]*:");

    private final WriteTask task;
    private final TableDefinition table;

    // A statement that assigns no key or partition works on a table whose spelling of those is unknown.
    private final Supplier<KeyGenerator> generator;

    RowIdentities(WriteTask task) {
        this.task = task;
        this.table = task.plan().definition();
        this.generator = Suppliers.memoize(() -> new KeyGenerator(task.plan().properties(), table));
    }

    /** A table without key columns gets keys that look like sequence numbers, as it does from Hudi. */
    Block keys(Page rows) {
        if (!task.plan().keyed()) {
            return task.files().newSequenceNumbers(rows.getPositionCount());
        }
        Page values = task.layout().select(rows, table.keys().fields());
        generator.get().checkKeysAreDistinct(values);
        return generator.get().recordKeys(values);
    }

    /** Returns the positions of the rows of each partition. */
    Map<String, IntArrayList> partitions(Page rows) {
        List<ColumnReference> columns = table.partitioning().columns();
        Page values = task.layout().select(rows, columns);
        Map<List<String>, IntArrayList> byValues = new HashMap<>();
        Map<String, IntArrayList> byPath = new LinkedHashMap<>();
        IntArrayList partition = null;
        for (int position = 0; position < rows.getPositionCount(); position++) {
            int row = position;
            if (partition == null || !repeatsPrevious(values, row)) {
                partition = byValues.computeIfAbsent(
                        RecordKeys.plainTexts(columns, values, row),
                        _ -> byPath.computeIfAbsent(path(values, row), _ -> new IntArrayList()));
            }
            partition.add(position);
        }
        return byPath;
    }

    private static boolean repeatsPrevious(Page values, int position) {
        for (int channel = 0; channel < values.getChannelCount(); channel++) {
            Block block = values.getBlock(channel);
            if (block.getUnderlyingValuePosition(position) != block.getUnderlyingValuePosition(position - 1)) {
                return false;
            }
        }
        return true;
    }

    private String path(Page values, int position) {
        String path = values.getChannelCount() == 0 ? "" : generator.get().partitionPath(values, position);
        require(PartitionPaths.folder(path).equals(path) && Locations.staysInside(path), path, "names no folder");
        require(!COLON_IN_FIRST_FOLDER.matcher(path).find(), path, "Spark cannot read, as its first level has a colon");
        require(
                !table.partitioning()
                        .hasAmbiguousSlash(
                                RecordKeys.plainTexts(table.partitioning().columns(), values, position)),
                path,
                "Spark cannot read, as it cannot tell to which column a slash belongs");
        return path;
    }

    private void require(boolean condition, String path, String fault) {
        if (!condition) {
            throw new TrinoException(
                    INVALID_ARGUMENTS,
                    "The partition columns %s give '%s', which %s"
                            .formatted(table.partitioning().columns(), path, fault));
        }
    }
}
