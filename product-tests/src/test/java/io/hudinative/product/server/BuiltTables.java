/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.server;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.trino.parquet.writer.ParquetSchemaConverter;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.block.BlockBuilder;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.parquet.format.CompressionCodec;

/**
 * Makes copy-on-write tables of one text column in shapes that Hudi would take hours to write. Files repeat as hard
 * links.
 */
final class BuiltTables {
    private static final String INSTANT = "20260101000000000";

    private BuiltTables() {}

    /** Returns the one file of which all the table's slices are links. */
    static Path create(Path folder, int slices, List<String> names) throws IOException {
        Files.createDirectories(folder.resolve(".hoodie"));
        Files.writeString(folder.resolve(".hoodie/hoodie.properties"), """
                hoodie.table.name=built
                hoodie.table.type=COPY_ON_WRITE
                hoodie.table.version=6
                hoodie.populate.meta.fields=false
                hoodie.table.create.schema={"type":"record","name":"r","fields":[{"name":"name","type":"string"}]}
                """);
        Files.writeString(folder.resolve(".hoodie/" + INSTANT + ".commit"), "{}");
        Files.createFile(folder.resolve(".hoodie_partition_metadata"));
        Path first = baseFile(folder, 0);
        ParquetSchemaConverter schema = new ParquetSchemaConverter(List.of(VARCHAR), List.of("name"), false, false);
        BlockBuilder values = VARCHAR.createBlockBuilder(null, names.size());
        names.forEach(name -> VARCHAR.writeString(values, name));
        try (ParquetWriter writer = new ParquetWriter(
                Files.newOutputStream(first),
                schema.getMessageType(),
                schema.getPrimitiveTypes(),
                ParquetWriterOptions.builder().build(),
                CompressionCodec.UNCOMPRESSED,
                "test",
                Optional.empty(),
                Optional.empty())) {
            writer.write(new Page(values.build()));
        }
        for (int slice = 1; slice < slices; slice++) {
            Files.createLink(baseFile(folder, slice), first);
        }
        return first;
    }

    private static Path baseFile(Path folder, int slice) {
        return folder.resolve("group-%s_0-0-0_%s.parquet".formatted(slice, INSTANT));
    }

    /** Adds commits, each of which lists so many write statistics. */
    static void addCommits(Path folder, int commits, int entries, IntFunction<String> entry) throws IOException {
        Path first = folder.resolve(".hoodie/20260102000000000.commit");
        try (Writer json = Files.newBufferedWriter(first)) {
            json.write("{\"partitionToWriteStats\": {\"\": [");
            for (int number = 0; number < entries; number++) {
                json.write((number == 0 ? "" : ",") + entry.apply(number));
            }
            json.write("]}}");
        }
        for (int commit = 1; commit < commits; commit++) {
            Files.createLink(folder.resolve(".hoodie/20260102000000%03d.commit".formatted(commit)), first);
        }
    }
}
