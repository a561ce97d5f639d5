/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.TypeUtils;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

/** A column that stops repeating another in the middle of a file keeps its own values. */
final class TestKnownColumns {
    private static final Schema SCHEMA = SchemaBuilder.record("row")
            .fields()
            .optionalString("file")
            .optionalString("key")
            .optionalString("id")
            .endRecord();

    @Test
    void copyThatDiffersIsEncodedByItself() throws IOException {
        ParquetOutput output = new ParquetOutput(
                OutputStream.nullOutputStream(),
                ParquetSchema.of(
                        SCHEMA,
                        HudiType.struct(Lists.transform(
                                SCHEMA.getFields(), field -> HudiField.of(field.name(), HudiType.STRING)))),
                new KnownColumns(Map.of("file", "name"), Map.of("key", "id")),
                CompressionCodec.GZIP);
        output.write(row("name", "1", "1"));
        output.write(row("name", "id:2", "2"));

        assertThat(output.finish(Map.of()).getRow_groups())
                .map(group -> Lists.transform(
                        group.getColumns(),
                        column ->
                                new String(column.getMeta_data().getStatistics().getMax_value(), UTF_8)))
                .containsExactly(List.of("name", "1", "1"), List.of("name", "id:2", "2"));
    }

    private static Page row(String... values) {
        return new Page(Stream.of(values)
                .map(value -> TypeUtils.writeNativeValue(VARCHAR, utf8Slice(value)))
                .toArray(Block[]::new));
    }
}
