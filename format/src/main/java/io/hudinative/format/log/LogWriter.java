/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.time.InstantTime;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Writes the blocks of a log file for one commit. {@link LogFileScanner} reads them. */
public record LogWriter(OutputStream out, InstantTime instant, Schema schema) {
    private static final int FORMAT_VERSION = 1;
    private static final int CONTENT_VERSION = 3;

    private static final int DELETE_BLOCK = 1;
    private static final int AVRO_BLOCK = 3;
    private static final int HFILE_BLOCK = 4;
    private static final int CHANGES_BLOCK = 6;

    private static final int INSTANT_HEADER = 0;
    private static final int SCHEMA_HEADER = 2;
    private static final int POSITIONS_HEADER = 5;
    private static final int BASE_INSTANT_HEADER = 8;

    /** @param records are encoded in the writer's schema, and sorted by position if they have positions */
    public void writeRecords(List<Slice> records, Optional<RecordPositions> positions) throws IOException {
        writeBlock(AVRO_BLOCK, framed(records), positions);
    }

    /** Writes the records of a change data capture file. */
    public void writeChanges(List<Slice> records) throws IOException {
        writeBlock(CHANGES_BLOCK, framed(records), Optional.empty());
    }

    public void writeHFile(Slice file) throws IOException {
        writeBlock(HFILE_BLOCK, file, Optional.empty());
    }

    /** Deletes the keys whatever their rows' ordering values are, as Spark's {@code DELETE} does. */
    public void writeDeletes(String partition, List<Slice> keys, Optional<RecordPositions> positions)
            throws IOException {
        DynamicSliceOutput entries = new DynamicSliceOutput(64);
        Encoder avro = EncoderFactory.get().directBinaryEncoder(entries, null);
        avro.setItemCount(keys.size());
        for (Slice key : keys) {
            avro.writeIndex(1);
            avro.writeBytes(key.byteArray(), key.byteArrayOffset(), key.length());
            avro.writeIndex(1);
            avro.writeString(partition);
            // The ordering value is the int 0, which is the union's third branch.
            avro.writeIndex(2);
            avro.writeInt(0);
        }
        avro.writeArrayEnd();
        DynamicSliceOutput content = new DynamicSliceOutput(entries.size() + 8);
        content.writeInt(Integer.reverseBytes(CONTENT_VERSION));
        writeSized(entries.slice(), content);
        writeBlock(DELETE_BLOCK, content.slice(), positions);
    }

    private static Slice framed(List<Slice> records) {
        DynamicSliceOutput content = new DynamicSliceOutput(
                8 + records.stream().mapToInt(record -> 4 + record.length()).sum());
        content.writeInt(Integer.reverseBytes(CONTENT_VERSION));
        content.writeInt(Integer.reverseBytes(records.size()));
        records.forEach(record -> writeSized(record, content));
        return content.slice();
    }

    private void writeBlock(int type, Slice content, Optional<RecordPositions> positions) throws IOException {
        SortedMap<Integer, Slice> headers = new TreeMap<>(
                Map.of(INSTANT_HEADER, utf8Slice(instant.text()), SCHEMA_HEADER, utf8Slice(schema.toString())));
        positions.ifPresent(known -> {
            headers.put(POSITIONS_HEADER, known.encoded());
            headers.put(BASE_INSTANT_HEADER, utf8Slice(known.baseInstant().text()));
        });
        DynamicSliceOutput head = new DynamicSliceOutput(1024);
        IntStream.of(FORMAT_VERSION, type, headers.size())
                .forEach(number -> head.writeInt(Integer.reverseBytes(number)));
        headers.forEach((key, value) -> writeSized(value, head.appendInt(Integer.reverseBytes(key))));
        head.writeLong(Long.reverseBytes(content.length()));

        // An empty footer and the block's length, now with the magic, come after the content.
        long length = (long) head.size() + content.length() + Integer.BYTES + Long.BYTES;
        byte[] magic = "#HUDI#".getBytes(UTF_8);
        out.write(magic);
        out.write(Longs.toByteArray(length));
        head.slice().getBytes(0, out, head.size());
        content.getBytes(0, out, content.length());
        out.write(Ints.toByteArray(0));
        out.write(Longs.toByteArray(length + magic.length));
    }

    private static void writeSized(Slice value, SliceOutput out) {
        out.appendInt(Integer.reverseBytes(value.length())).writeBytes(value);
    }
}
