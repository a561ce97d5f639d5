/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;

import com.google.common.io.Resources;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.encoding.BloomFilter;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.RecordIndex;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Encodes the values of the metadata table. One Avro record serves all indexes, and has a nullable field for each. */
public final class MetadataRecords {
    public static final Schema SCHEMA = loadSchema();

    private static final int META_COLUMNS = 5;

    /** The schema as a commit records it, which is without the meta columns. */
    static final String TABLE_SCHEMA = Schema.createRecord(
                    SCHEMA.getName(),
                    null,
                    SCHEMA.getNamespace(),
                    false,
                    SCHEMA.getFields().stream()
                            .skip(META_COLUMNS)
                            .map(field -> new Schema.Field(field, field.schema()))
                            .toList())
            .toString();

    private static final Pattern UUID_FILE_ID =
            Pattern.compile("([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})-(0|[1-9]\\d{0,8})");

    /** The kinds of record, in the order of Hudi's type numbers from 1 on. */
    enum Kind {
        PARTITIONS(1, "filesystemMetadata"),
        FILES(2, "filesystemMetadata"),
        COLUMN_STATS(3, "ColumnStatsMetadata"),
        BLOOM_FILTER(4, "BloomFilterMetadata"),
        RECORD_INDEX(5, "recordIndexMetadata"),
        PARTITION_STATS(6, "ColumnStatsMetadata"),
        SECONDARY_INDEX(7, "SecondaryIndexMetadata");

        private final int number;
        private final String field;

        Kind(int number, String field) {
            this.number = number;
            this.field = field;
        }
    }

    interface Fields {
        void writeTo(Encoder out) throws IOException;
    }

    /** What the index of files says of one file or partition. */
    public record Listed(long size, boolean deleted) {
        public static final Listed DELETED = new Listed(0, true);
    }

    private MetadataRecords() {}

    /** @param key is a partition's name, or {@link FilesIndex#ALL_PARTITIONS} if the entries are partitions */
    public static Slice listing(String key, Map<String, Listed> entries) {
        return encode(key.equals(FilesIndex.ALL_PARTITIONS) ? Kind.PARTITIONS : Kind.FILES, out -> {
            out.setItemCount(entries.size());
            for (Map.Entry<String, Listed> entry : entries.entrySet()) {
                out.writeString(entry.getKey());
                out.writeLong(entry.getValue().size());
                out.writeBoolean(entry.getValue().deleted());
            }
            out.writeMapEnd();
        });
    }

    public static Slice bloomFilter(BloomFilter filter, InstantTime time) {
        return encode(Kind.BLOOM_FILTER, out -> {
            out.writeString(filter.type());
            out.writeString(time.text());
            out.writeString(filter.encode());
            out.writeBoolean(false);
        });
    }

    /** Returns the record index's value for the keys of a file group. */
    public static Slice location(RecordIndex.FileGroup group, InstantTime time) {
        Matcher parts = UUID_FILE_ID.matcher(group.fileId());
        boolean packed = parts.matches();
        UUID id = packed ? UUID.fromString(parts.group(1)) : new UUID(-1, -1);
        return encode(Kind.RECORD_INDEX, out -> {
            present(out).writeString(group.partition());
            present(out).writeLong(id.getMostSignificantBits());
            present(out).writeLong(id.getLeastSignificantBits());
            present(out).writeInt(packed ? Integer.parseInt(parts.group(2)) : -1);
            present(out).writeString(packed ? "" : group.fileId());
            present(out).writeLong(time.toInstant(UTC).orElseThrow().toEpochMilli());
            out.writeInt(packed ? 0 : 1);
            // The row's position is left out, as it is by Hudi.
            out.writeIndex(0);
        });
    }

    public static Slice secondaryEntry() {
        return encode(Kind.SECONDARY_INDEX, out -> out.writeBoolean(false));
    }

    /** Returns a record that any release of Hudi wrote, encoded in our {@link #SCHEMA}. */
    public static Slice converted(AvroValue record) {
        if (record.schema().equals(SCHEMA)) {
            return record.encoded();
        }
        return encode(out -> {
            Decoder in = DecoderFactory.get().binaryDecoder(record.encoded().getBytes(), null);
            new GenericDatumWriter<GenericRecord>(SCHEMA)
                    .write(new GenericDatumReader<GenericRecord>(record.schema(), SCHEMA).read(null, in), out);
        });
    }

    /** Selects the second branch of a nullable field. */
    static Encoder present(Encoder out) throws IOException {
        out.writeIndex(1);
        return out;
    }

    static Slice encode(Kind kind, Fields value) {
        return encode(out -> {
            for (int column = 0; column < META_COLUMNS; column++) {
                out.writeIndex(0);
            }
            // The key is stored beside the value, and so is empty in it.
            out.writeString("");
            out.writeInt(kind.number);
            for (Schema.Field field : SCHEMA.getFields()
                    .subList(META_COLUMNS + 2, SCHEMA.getFields().size())) {
                if (field.name().equals(kind.field)) {
                    value.writeTo(present(out));
                } else {
                    out.writeIndex(0);
                }
            }
        });
    }

    private static Slice encode(Fields record) {
        DynamicSliceOutput bytes = new DynamicSliceOutput(64);
        try {
            record.writeTo(EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.slice();
    }

    /** The schema is parsed from the text that our files hold, so that their readers get this very instance. */
    private static Schema loadSchema() {
        try {
            String text =
                    Resources.toString(Resources.getResource(MetadataRecords.class, "metadata-record.avsc"), UTF_8);
            // Hudi's readers cast a record's texts to Java's String, and get that only where the stored schema asks for
            // it.
            String typed = text.replace("\"string\"", "{\"type\": \"string\", \"avro.java.string\": \"String\"}")
                    .replace("\"type\": \"map\"", "\"type\": \"map\", \"avro.java.string\": \"String\"");
            return AvroSchemas.parse(AvroSchemas.parse(typed).toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
