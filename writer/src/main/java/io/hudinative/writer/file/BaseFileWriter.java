/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.file;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.function.Predicate.not;

import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.parquet.KnownColumns;
import io.hudinative.format.parquet.ParquetOutput;
import io.hudinative.format.parquet.PatchedRowGroup;
import io.hudinative.format.parquet.StoredRowGroups;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;

/** Writes one Parquet base file. */
public final class BaseFileWriter extends DataFile {
    private final KeyFooter keys = new KeyFooter();
    private final RecordIndex.FileGroup group;
    private ParquetOutput parquet;

    /** @param first whether the file begins its group */
    public BaseFileWriter(TaskFiles files, RecordIndex.FileGroup group, boolean first) {
        super(
                files,
                group.partition(),
                files.newNames().base(group.fileId()).format("parquet"),
                first ? WorkFiles.Marker.CREATE : WorkFiles.Marker.MERGE);
        this.group = group;
        guard(() -> parquet = new ParquetOutput(
                out,
                layout.parquet(),
                knownColumns(),
                WritePlan.codec(files.plan().properties())));
    }

    private KnownColumns knownColumns() {
        List<ColumnReference> key = files.plan().definition().keys().fields();
        boolean loneText = key.size() == 1
                && key.getFirst().depth() == 0
                && key.getFirst().type().kind() == HudiType.Kind.STRING
                && layout.dataColumns().contains(key.getFirst());
        return new KnownColumns(
                Map.of(MetaColumns.PARTITION_PATH, partition, MetaColumns.FILE_NAME, name),
                loneText ? Map.of(MetaColumns.RECORD_KEY, key.getFirst().dottedName()) : Map.of());
    }

    public RecordIndex.FileGroup group() {
        return group;
    }

    /** @param rows in the {@link RowLayout} */
    public void write(Page rows) {
        if (rows.getPositionCount() > 0) {
            keys.add(rows.getBlock(RowLayout.KEY));
            guard(() -> parquet.write(record(rows, name)));
        }
    }

    /**
     * Copies a row group's columns as they are stored, but for the changed ones and for the file's name.
     *
     * @param changed the channels that are encoded anew
     * @return takes all the group's rows in order. It loads only the key, the changed columns and those that lack exact
     *     statistics
     */
    public Consumer<SourcePage> copy(StoredRowGroups source, RowGroup stored, BitSet changed) {
        Set<String> changedNames = changed.stream()
                .mapToObj(channel -> layout.columns().get(channel).dottedName())
                .collect(toImmutableSet());
        Set<ColumnReference> known = new HashSet<>();
        ranges.forEach((column, range) -> stored.getColumns().stream()
                .map(ColumnChunk::getMeta_data)
                .filter(chunk -> chunk.getPath_in_schema().equals(List.of(column.dottedName()))
                        && !changedNames.contains(column.dottedName())
                        && !column.dottedName().equals(MetaColumns.FILE_NAME)
                        && range.trusts(chunk))
                .forEach(chunk -> {
                    range.add(chunk);
                    known.add(column);
                }));
        PatchedRowGroup patched = new PatchedRowGroup(
                source,
                stored,
                layout.parquet(),
                changedNames,
                WritePlan.codec(files.plan().properties()));
        long end = rows() + stored.getNum_rows();
        return page -> guard(() -> {
            keys.add(page.getBlock(RowLayout.KEY));
            count(page.getPositionCount(), page::getBlock, name, not(known::contains));
            patched.write(new Page(
                    page.getPositionCount(),
                    changed.stream().mapToObj(page::getBlock).toArray(Block[]::new)));
            if (rows() == end) {
                patched.finish(parquet, MetaColumns.FILE_NAME, name);
            }
        });
    }

    /** Returns about how long the file would be if it ended now. */
    public long size() {
        return parquet.size();
    }

    /** @param slice the names of the files that this one replaces */
    public WrittenFile finish(List<String> slice, long inserts, long updates, long deletes) {
        Map<String, String> entries = new TreeMap<>(keys.entries());
        entries.put("parquet.avro.schema", layout.avro().toString());
        entries.put("writer.model.name", "avro");
        // Without a version, Spark takes a date before 1582 for one of Hive's calendar, or refuses it.
        entries.put("org.apache.spark.version", "3.5.0");
        guard(() -> parquet.finish(entries));
        return finish(slice, new WrittenFile.Counts(rows(), inserts, updates, deletes));
    }
}
