/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.avro;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.ByteCursor;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.avro.Schema;

/** Reads an Avro container file that holds one record, the form in which Hudi stores plans and commit metadata. */
public final class AvroContainer {
    private static final Slice MAGIC = wrappedBuffer(new byte[] {'O', 'b', 'j', 1});
    private static final Schema HEADER = Schema.createMap(Schema.create(Schema.Type.BYTES));
    private static final int SYNC_BYTES = 16;

    private record Header(Schema schema, Slice sync, long blockBytes) {
        Header checkEnd(ByteCursor in) {
            checkFormat(in.readSlice(SYNC_BYTES).equals(sync), "its sync marker is wrong");
            return this;
        }
    }

    private AvroContainer() {}

    public static boolean hasMagic(Slice content) {
        return content.length() >= MAGIC.length()
                && content.slice(0, MAGIC.length()).equals(MAGIC);
    }

    public static AvroValue readRecord(Slice content) {
        ByteCursor in = new ByteCursor(content);
        Header header = readHeader(in);
        Slice block = in.readSlice(header.blockBytes());
        header.checkEnd(in);
        return AvroValue.of(header.schema(), block);
    }

    /**
     * Reads a record of which one field, a map of arrays, may be too large to hold.
     *
     * @param items is called with each key of that map, and returns what takes that key's items
     * @return the record's other fields by name
     */
    public static Function<String, AvroValue> streamRecord(
            InputStream content, String largeField, Function<String, Consumer<AvroValue>> items) throws IOException {
        AvroStream stream = new AvroStream(content);
        Header header = stream.take(AvroContainer::readHeader);
        checkFormat(header.schema().getType() == Schema.Type.RECORD, "it holds no record");
        Map<String, AvroValue> fields = new HashMap<>();
        for (Schema.Field field : header.schema().getFields()) {
            if (field.name().equals(largeField)) {
                streamMap(stream, stream.enter(field.schema()), items);
            } else {
                fields.put(field.name(), stream.take(in -> AvroValue.read(field.schema(), in)));
            }
        }
        stream.take(header::checkEnd);
        return name -> fields.getOrDefault(name, AvroValue.NULL);
    }

    private static void streamMap(AvroStream stream, Schema map, Function<String, Consumer<AvroValue>> items)
            throws IOException {
        if (map.getType() == Schema.Type.NULL) {
            return;
        }
        checkFormat(map.getType() == Schema.Type.MAP, "a field is not the map that it must be");
        stream.forEachItem(() -> {
            Consumer<AvroValue> action = items.apply(stream.take(in -> in.readString(in.readZigZag())));
            Schema array = stream.enter(map.getValueType());
            if (array.getType() != Schema.Type.NULL) {
                checkFormat(array.getType() == Schema.Type.ARRAY, "a field is not the array that it must be");
                stream.forEachItem(() -> action.accept(stream.take(in -> {
                    int start = in.position();
                    AvroValue item = AvroValue.read(array.getElementType(), in);
                    checkFormat(in.position() > start, "a collection's items hold no data");
                    return item;
                })));
            }
        });
    }

    private static Header readHeader(ByteCursor in) {
        checkFormat(
                in.remaining() >= MAGIC.length() && hasMagic(in.readSlice(MAGIC.length())),
                "it is not an Avro container");
        Map<String, String> header = new HashMap<>();
        AvroValue.read(HEADER, in).forEachEntry((key, value) -> header.put(key, value.asString()));
        checkFormat(header.containsKey("avro.schema"), "it holds no schema");
        checkFormat(
                header.getOrDefault("avro.codec", "null").equals("null"), "it is compressed, which Hudi never does");
        Slice sync = in.readSlice(SYNC_BYTES);
        checkFormat(in.readZigZag() > 0, "it holds no record");
        return new Header(AvroSchemas.parse(header.get("avro.schema")), sync, in.readZigZag());
    }
}
