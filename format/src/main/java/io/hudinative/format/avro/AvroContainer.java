/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.avro;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.ByteCursor;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;

/** Reads an Avro container file that holds one record, the form in which Hudi stores plans and commit metadata. */
public final class AvroContainer {
    private static final Slice MAGIC = wrappedBuffer(new byte[] {'O', 'b', 'j', 1});
    private static final Schema HEADER = Schema.createMap(Schema.create(Schema.Type.BYTES));
    private static final int SYNC_BYTES = 16;

    private AvroContainer() {}

    public static boolean hasMagic(Slice content) {
        return content.length() >= MAGIC.length()
                && content.slice(0, MAGIC.length()).equals(MAGIC);
    }

    public static AvroValue readRecord(Slice content) {
        checkFormat(hasMagic(content), "it is not an Avro container");
        ByteCursor in = new ByteCursor(content);
        in.take(MAGIC.length());
        Map<String, String> header = new HashMap<>();
        AvroValue.read(HEADER, in).forEachEntry((key, value) -> header.put(key, value.asString()));
        checkFormat(header.containsKey("avro.schema"), "it holds no schema");
        checkFormat(
                header.getOrDefault("avro.codec", "null").equals("null"), "it is compressed, which Hudi never does");
        Slice sync = in.readSlice(SYNC_BYTES);
        checkFormat(in.readZigZag() > 0, "it holds no record");
        Slice block = in.readSlice(in.readZigZag());
        checkFormat(in.readSlice(SYNC_BYTES).equals(sync), "its sync marker is wrong");
        return AvroValue.of(AvroSchemas.parse(header.get("avro.schema")), block);
    }
}
