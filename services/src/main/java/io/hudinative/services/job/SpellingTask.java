/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.sink.TaskResult;
import io.trino.spi.Page;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds which of the {@link KeyGenerator#SPELLING spellings} some row of these slices contradicts. */
public record SpellingTask(List<FileSlice> slices) implements ServiceTask {
    public static final List<String> SPELLINGS = List.of("plain", "named");

    public static TableProperties with(TableProperties properties, String spelling) {
        return new TableProperties(ImmutableMap.<String, String>builder()
                .putAll(properties.values())
                .put(KeyGenerator.SPELLING, spelling)
                .buildKeepingLast());
    }

    @Override
    public Result run(WriteTask task) {
        Map<String, SpellingCheck> checks = Maps.toMap(
                SPELLINGS, spelling -> new SpellingCheck(task, with(task.plan().properties(), spelling)));
        List<ColumnReference> keys = checks.get(SPELLINGS.getFirst()).keyColumns();
        List<ColumnReference> columns = ImmutableList.copyOf(
                Iterables.concat(keys, task.plan().definition().partitioning().columns()));
        slices.forEach(slice -> task.read(
                slice,
                columns,
                source -> checks.values().forEach(check -> {
                    Page rows = source.getPage();
                    check.checkKeys(rows);
                    check.checkPartition(
                            rows.getColumns(
                                    IntStream.range(keys.size(), columns.size()).toArray()),
                            slice.partition());
                })));
        return new Result(
                new TaskResult(List.of(), List.of(), List.of()),
                Set.copyOf(Maps.filterValues(checks, check -> !check.holds()).keySet()));
    }
}
