/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.WriteTask;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks that stored rows have the keys and the folders that we would give them. */
final class SpellingCheck {
    private final WriteTask task;
    private final List<ColumnReference> keyFields;
    private KeyGenerator generator;

    SpellingCheck(WriteTask task, TableProperties properties) {
        this.task = task;
        this.keyFields = task.plan().definition().keys().fields();
        check(() -> {
            generator = new KeyGenerator(properties, task.plan().definition());
            return true;
        });
    }

    /** Returns the record key and then the key's columns. */
    List<ColumnReference> keyColumns() {
        return Stream.concat(Stream.of(task.layout().columns().get(RowLayout.KEY)), keyFields.stream())
                .toList();
    }

    /** @param rows begins with the {@link #keyColumns} */
    void checkKeys(Page rows) {
        if (holds() && !keyFields.isEmpty()) {
            check(() -> {
                Block spelled = generator.recordKeys(rows.getColumns(
                        IntStream.rangeClosed(1, keyFields.size()).toArray()));
                return IntStream.range(0, rows.getPositionCount())
                        .allMatch(position ->
                                VARCHAR.getSlice(spelled, position).equals(RowLayout.meta(rows, 0, position)));
            });
        }
    }

    /** @param values has the partition columns */
    void checkPartition(Page values, String partition) {
        List<ColumnReference> columns = task.plan().definition().partitioning().columns();
        Set<List<String>> seen = new HashSet<>();
        if (holds()) {
            check(() -> IntStream.range(0, values.getPositionCount())
                    .filter(position -> seen.add(RecordKeys.plainTexts(columns, values, position)))
                    .allMatch(position -> PartitionPaths.folder(generator.partitionPath(values, position))
                            .equals(partition)));
        }
    }

    boolean holds() {
        return generator != null;
    }

    private void check(BooleanSupplier test) {
        try {
            if (!test.getAsBoolean()) {
                generator = null;
            }
        } catch (TrinoException _) {
            // The generator refuses the table, or one of its values.
            generator = null;
        }
    }
}
