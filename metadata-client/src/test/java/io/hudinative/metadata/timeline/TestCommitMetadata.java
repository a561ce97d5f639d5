/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static io.airlift.slice.Slices.utf8Slice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.metadata.testing.UnpackedTables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;

final class TestCommitMetadata {
    @Test
    void keepsExtraMetadataAndHoldsEachSchemaOnce() {
        CommitMetadata commit = CommitMetadataParser.parse(utf8Slice("""
                {"extraMetadata": {"schema": "avro", "latest_schema": "internal", "checkpoint": "orders,0:17"}}
                """));
        assertThat(commit.extraMetadata()).isEqualTo(Map.of("checkpoint", "orders,0:17"));
        assertThat(commit.schema()).contains("avro");
        assertThat(commit.internalSchema()).contains("internal");
    }

    @Test
    void keepsTheValuesThatSparkWrote() {
        assertThat(UnpackedTables.latest("v6_cow_updated_key_record_index").commits())
                .extracting(commit -> commit.metadata().extraMetadata().get("_hoodie.spark.sql.writes.prepped"))
                .contains("true");
    }

    /** The file is larger than the window through which it is read, and its values lie across that window's edges. */
    @Test
    void aLargeAvroCommitIsStreamed() throws IOException {
        Schema stat = SchemaBuilder.record("stat")
                .fields()
                .optionalString("path")
                .optionalLong("numWrites")
                .endRecord();
        Schema schema = SchemaBuilder.record("commit")
                .fields()
                .name("partitionToWriteStats")
                .type()
                .optional()
                .map()
                .values()
                .array()
                .items(stat)
                .optionalString("operationType")
                .endRecord();
        List<GenericRecord> stats = LongStream.range(0, 50_000)
                .<GenericRecord>mapToObj(number -> new GenericRecordBuilder(stat)
                        .set("path", "p/" + "f".repeat(70) + number)
                        .set("numWrites", number)
                        .build())
                .toList();
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (DataFileWriter<GenericRecord> writer =
                new DataFileWriter<GenericRecord>(new GenericDatumWriter<>()).create(schema, file)) {
            writer.append(new GenericRecordBuilder(schema)
                    .set("partitionToWriteStats", Map.of("p", stats, "empty", List.of()))
                    .set("operationType", "UPSERT")
                    .build());
        }
        Slice bytes = Slices.wrappedBuffer(file.toByteArray());

        CommitMetadata commit = CommitMetadataParser.parse(bytes);
        assertThat(commit.partitions()).containsExactlyInAnyOrder("p", "empty");
        assertThat(commit.writes("p").stream().mapToLong(WriteStat::rows).toArray())
                .isEqualTo(LongStream.range(0, 50_000).toArray());
        assertThat(commit.operation()).isEqualTo("UPSERT");
        assertThatThrownBy(() -> CommitMetadataParser.parse(bytes.slice(0, bytes.length() - 1)))
                .isInstanceOf(MalformedException.class);
    }
}
