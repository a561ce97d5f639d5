/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** The row groups of a Parquet file as they are stored, for a writer that copies them without decoding them. */
public record StoredRowGroups(ParquetFile file, FileMetaData footer) {
    /** Returns empty unless the file's pages mean the same in a file of this schema. */
    public static Optional<StoredRowGroups> of(ParquetFile file, ParquetSchema schema) {
        if (file.footer().encrypted() || !file.footer().pagesAddressable()) {
            return Optional.empty();
        }
        return file.guard(() -> {
                    long end = file.footer().fileLength() - 2 * Integer.BYTES;
                    int length = file.bytes().read(end, Integer.BYTES).getInt(0);
                    FileMetaData footer = Util.readFileMetaData(
                            file.bytes().read(end - length, length).getInput());
                    return Optional.of(new StoredRowGroups(file, footer));
                })
                .filter(groups ->
                        signature(groups.footer().getSchema()).equals(signature(file.guard(schema::elements))));
    }

    private static List<String> signature(List<SchemaElement> elements) {
        return elements.stream()
                .skip(1)
                .map(element -> "%s %s %s %s %s %s %s %s %s"
                        .formatted(
                                element.getName(),
                                element.getType(),
                                element.getType_length(),
                                element.getRepetition_type(),
                                element.getNum_children(),
                                element.getConverted_type(),
                                element.getPrecision(),
                                element.getScale(),
                                element.isSetLogicalType()
                                                && element.getLogicalType().isSetTIMESTAMP()
                                        ? element.getLogicalType()
                                        : ""))
                .toList();
    }

    public List<RowGroup> groups() {
        return footer.getRow_groups();
    }

    public ParquetOutput.Chunk read(ColumnMetaData chunk) {
        return new ParquetOutput.Chunk(
                chunk,
                file.bytes().read(ParquetOutput.Chunk.start(chunk), Math.toIntExact(chunk.getTotal_compressed_size())));
    }
}
