/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.protobuf.CodedOutputStream;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.avro.Schema;

/** Writes an HFile of version 3 with gzip, checksums and an index of one level, which every Hudi since 0.14 reads. */
public final class HFileWriter {
    /** The format stores a key's length in two bytes. */
    public static final int MAX_KEY_BYTES = 32_000;

    // A lookup inflates one block, so blocks are smaller than the megabyte that Hudi uses.
    private static final int BLOCK_BYTES = 128 << 10;
    private static final int TRAILER_BYTES = 4096;
    private static final int VERSION = 0x03000003;
    private static final String COMPARATOR = "org.apache.hudi.io.storage.HoodieHBaseKVComparator";

    // HBase ends a cell's key with an empty column family, the latest timestamp, and the type "put".
    private static final byte[] KEY_SUFFIX = {0, 0x7F, -1, -1, -1, -1, -1, -1, -1, 4};

    private final CountingOutputStream out;
    private final Schema schema;
    private final DynamicSliceOutput block = new DynamicSliceOutput(1024);
    private final DynamicSliceOutput index = new DynamicSliceOutput(64);
    private Slice firstKey;
    private Slice lastKey = EMPTY_SLICE;
    private long lastBlockOffset = -1;
    private int blocks;
    private long cells;

    /** @param schema of the values */
    public HFileWriter(OutputStream out, Schema schema) {
        this.out = new CountingOutputStream(out);
        this.schema = schema;
    }

    /** Adds a cell. Keys must come in the order of their bytes, and must not change afterwards. */
    public void append(Slice key, Slice value) throws IOException {
        checkArgument(
                key.length() <= MAX_KEY_BYTES && (cells == 0 || lastKey.compareTo(key) < 0),
                "a key is too long or out of order");
        if (block.size() == 0) {
            firstKey = key;
        }
        block.writeInt(Integer.reverseBytes(storedLength(key)));
        block.writeInt(Integer.reverseBytes(value.length()));
        writeKey(key, block);
        block.writeBytes(value);
        // Each cell ends with HBase's version number.
        block.writeByte(0);
        lastKey = key;
        cells++;
        if (block.size() >= BLOCK_BYTES) {
            endBlock();
        }
    }

    /** Ends the file, and leaves the stream open. */
    public void finish() throws IOException {
        endBlock();
        long indexOffset = out.getCount();
        out.write(BlockFraming.frame("IDXROOT2", index.slice(), -1));
        // The index of meta blocks follows, and is empty.
        out.write(BlockFraming.frame("IDXROOT2", EMPTY_SLICE, indexOffset));
        long infoOffset = out.getCount();
        out.write(BlockFraming.frame("FILEINF2", fileInfo(), -1));

        byte[] fields = message(trailer -> {
            trailer.writeUInt64(1, infoOffset);
            trailer.writeUInt64(2, indexOffset);
            trailer.writeUInt64(3, index.size());
            trailer.writeUInt32(5, blocks);
            trailer.writeUInt32(6, 0);
            trailer.writeUInt64(7, cells);
            trailer.writeUInt32(8, 1);
            trailer.writeUInt64(9, blocks == 0 ? -1 : 0);
            trailer.writeUInt64(10, lastBlockOffset);
            trailer.writeString(11, COMPARATOR);
            trailer.writeUInt32(12, BlockFraming.GZIP);
        });
        out.write(ByteBuffer.allocate(TRAILER_BYTES)
                .put("TRABLK\"$".getBytes(UTF_8))
                .put(message(delimited -> delimited.writeByteArrayNoTag(fields)))
                .putInt(TRAILER_BYTES - Integer.BYTES, VERSION)
                .array());
    }

    private void endBlock() throws IOException {
        if (block.size() == 0) {
            return;
        }
        byte[] stored = BlockFraming.frame("DATABLK*", block.slice(), lastBlockOffset);
        lastBlockOffset = out.getCount();
        out.write(stored);
        index.writeLong(Long.reverseBytes(lastBlockOffset));
        index.writeInt(Integer.reverseBytes(stored.length));
        writeHadoopLength(storedLength(firstKey), index);
        writeKey(firstKey, index);
        blocks++;
        block.reset();
    }

    private Slice fileInfo() throws IOException {
        DynamicSliceOutput last = new DynamicSliceOutput(64);
        writeKey(lastKey, last);
        SortedMap<String, byte[]> entries = new TreeMap<>(Map.of(
                "KEY_VALUE_VERSION", Ints.toByteArray(1),
                "MAX_MEMSTORE_TS_KEY", Longs.toByteArray(0),
                "hfile.AVG_KEY_LEN", Ints.toByteArray(0),
                "hfile.AVG_VALUE_LEN", Ints.toByteArray(0),
                "hfile.LASTKEY", last.slice().getBytes(),
                "schema", schema.toString().getBytes(UTF_8)));
        byte[] pairs = message(info -> {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                info.writeByteArray(1, message(pair -> {
                    pair.writeString(1, entry.getKey());
                    pair.writeByteArray(2, entry.getValue());
                }));
            }
        });
        return wrappedBuffer(message(info -> {
            info.writeRawBytes("PBUF".getBytes(UTF_8));
            info.writeByteArrayNoTag(pairs);
        }));
    }

    private static int storedLength(Slice key) {
        return Short.BYTES + key.length() + KEY_SUFFIX.length;
    }

    private static void writeKey(Slice key, SliceOutput out) {
        out.writeShort(Short.reverseBytes((short) key.length()));
        out.writeBytes(key);
        out.writeBytes(KEY_SUFFIX);
    }

    /** Hadoop stores a number above 127 as a negative marker of its size, followed by its bytes. */
    private static void writeHadoopLength(int length, SliceOutput out) {
        if (length > 0xFF) {
            out.appendByte(-114).writeByte(length >>> 8);
        } else if (length > 0x7F) {
            out.writeByte(-113);
        }
        out.writeByte(length);
    }

    private interface Fields {
        void writeTo(CodedOutputStream out) throws IOException;
    }

    private static byte[] message(Fields fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        fields.writeTo(out);
        out.flush();
        return bytes.toByteArray();
    }

    /** Whether all of Hudi's writers sort the key as we do. Some sort Java strings, and can then misplace a key with an emoji. */
    public static boolean sortsAlikeEverywhere(Slice key) {
        return !KeyOrder.dependsOnOrder(key);
    }
}
