/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import io.trino.spi.TrinoException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * Decodes the delete blocks of Hudi 0.13 and earlier, which were serialized with Kryo 4. The Kryo library would
 * instantiate any class that a file names, so this class decodes only the objects that Hudi writes.
 */
final class KryoDeletes {
    // These are the classes that Kryo registers by default, in the order of their ids. Hudi also registers Avro's Utf8,
    // under an id that varies by release.
    private static final List<String> BUILT_IN =
            List.of("int", "string", "float", "boolean", "byte", "char", "short", "long", "double", "void");
    private static final String REGISTERED_UTF8 = "utf8";
    private static final int REGISTERED_FIXED_ID = 28;

    private final ByteCursor in;
    private final boolean hashedUtf8;
    private final List<String> classNames = new ArrayList<>();
    // Kryo numbers every object, and writes only the number when an object recurs. Only values recur, so other objects
    // have a placeholder here.
    private final List<DeleteOrdering> objects = new ArrayList<>();

    private record Entry(Slice key, DeleteOrdering ordering) {}

    private KryoDeletes(Slice body, boolean hashedUtf8) {
        this.in = new ByteCursor(body);
        this.hashedUtf8 = hashedUtf8;
    }

    static void read(Slice body, boolean withOrdering, BiConsumer<Slice, DeleteOrdering> entries) {
        List<Entry> decoded;
        // The fields of Utf8 depend on the writer's Avro release, which the block does not record. With the wrong guess
        // the block does not parse to its end, so both are tried.
        try {
            decoded = new KryoDeletes(body, false).readEntries(withOrdering);
        } catch (MalformedException _) {
            decoded = new KryoDeletes(body, true).readEntries(withOrdering);
        }
        decoded.forEach(entry -> entries.accept(entry.key(), entry.ordering()));
    }

    private List<Entry> readEntries(boolean withOrdering) {
        List<Entry> entries = new ArrayList<>();
        expectObject(withOrdering ? ".DeleteRecord;" : ".HoodieKey;");
        long count = in.readVarint() - 1;
        for (long entry = 0; entry < count; entry++) {
            if (withOrdering) {
                expectObject(".DeleteRecord");
            }
            DeleteOrdering key = readKey();
            checkFormat(key instanceof DeleteOrdering.Bytes, "a delete has no key");
            entries.add(new Entry(
                    ((DeleteOrdering.Bytes) key).value(), withOrdering ? readOrdering() : DeleteOrdering.Plain.PLAIN));
        }
        checkFormat(in.remaining() == 0, "a delete block has bytes after its last entry");
        return entries;
    }

    private void expectObject(String classSuffix) {
        checkFormat(
                readClass().endsWith(classSuffix) && in.readVarint() == 1, "a delete block holds an unexpected object");
        objects.add(DeleteOrdering.Plain.PLAIN);
    }

    private DeleteOrdering readKey() {
        checkFormat(readClass().endsWith(".HoodieKey"), "a delete block holds an unexpected object");
        // Fields come in alphabetical order: the partition path, then the record key.
        return reference(() -> {
            reference(this::text);
            return reference(this::text);
        });
    }

    private DeleteOrdering readOrdering() {
        String type = readClass();
        return switch (type) {
            case "" -> DeleteOrdering.Plain.PLAIN;
            case "int" -> {
                long value = in.readZigZag();
                yield value == 0 ? DeleteOrdering.Plain.PLAIN : new DeleteOrdering.Whole(value);
            }
            case "long" -> {
                long value = readVarLong();
                yield new DeleteOrdering.Whole((value >>> 1) ^ -(value & 1));
            }
            case "boolean", "byte" -> new DeleteOrdering.Whole(in.readByte());
            case "short" -> new DeleteOrdering.Whole((short) in.readUnsignedShort());
            case "float" -> DeleteOrdering.Floating.of(Float.intBitsToFloat(in.readInt()));
            case "double" -> new DeleteOrdering.Floating(Double.longBitsToDouble(in.readLong()));
            default -> reference(() -> readObject(type));
        };
    }

    private DeleteOrdering readObject(String type) {
        return switch (type) {
            case "string" -> text();
            case REGISTERED_UTF8 -> new DeleteOrdering.Bytes(in.readSlice(in.readVarint() - 1));
            case "org.apache.avro.util.Utf8" -> readUnregisteredUtf8();
            case "org.apache.spark.unsafe.types.UTF8String" -> new DeleteOrdering.Bytes(in.readSlice(in.readInt()));
            case "java.math.BigDecimal" ->
                DeleteBlock.decimal(in.readSlice(in.readVarint() - 1), (int) in.readZigZag());
            case "java.sql.Timestamp" -> new DeleteOrdering.Micros(readVarLong() * 1000);
            case "java.time.LocalDate" -> readDate();
            default ->
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Hudi delete blocks in Kryo format with ordering values of %s are not supported. Compact the table"
                                .formatted(type));
        };
    }

    private DeleteOrdering readDate() {
        try {
            return new DeleteOrdering.Whole(LocalDate.of((int) in.readVarint(), in.readByte(), in.readByte())
                    .toEpochDay());
        } catch (DateTimeException e) {
            throw new MalformedException("a delete's date is not valid", e);
        }
    }

    /**
     * Reads the fields of Avro's Utf8: a buffer that may be longer than the text, a hash (since Avro 1.10), the length,
     * and the cached string.
     */
    private DeleteOrdering readUnregisteredUtf8() {
        DeleteOrdering buffer = reference(() -> new DeleteOrdering.Bytes(in.readSlice(in.readVarint() - 1)));
        checkFormat(buffer instanceof DeleteOrdering.Bytes, "a delete's text has no bytes");
        Slice bytes = ((DeleteOrdering.Bytes) buffer).value();
        if (hashedUtf8) {
            in.readZigZag();
        }
        long length = in.readZigZag();
        checkFormat(length >= 0 && length <= bytes.length(), "a delete's text has the wrong length");
        reference(this::text);
        return new DeleteOrdering.Bytes(bytes.slice(0, (int) length));
    }

    private DeleteOrdering reference(Supplier<DeleteOrdering> reader) {
        long marker = in.readVarint();
        if (marker == 1) {
            int id = objects.size();
            objects.add(DeleteOrdering.Plain.PLAIN);
            objects.set(id, reader.get());
            return objects.get(id);
        }
        checkFormat(marker >= 0 && marker - 2 < objects.size(), "a delete block refers to no object");
        return marker == 0 ? DeleteOrdering.Plain.PLAIN : objects.get((int) marker - 2);
    }

    /** Reads the name of the next object's class, and returns the empty string if the object is null. */
    private String readClass() {
        long id = in.readVarint() - 2;
        if (id == -1) {
            long nameId = in.readVarint();
            checkFormat(nameId >= 0 && nameId <= classNames.size(), "a delete block refers to no class");
            if (nameId == classNames.size()) {
                classNames.add(readString());
            }
            return classNames.get((int) nameId);
        }
        if (id < BUILT_IN.size()) {
            return id < 0 ? "" : BUILT_IN.get((int) id);
        }
        return id == REGISTERED_FIXED_ID ? "Avro's fixed type" : REGISTERED_UTF8;
    }

    private DeleteOrdering text() {
        return new DeleteOrdering.Bytes(utf8Slice(readString()));
    }

    /**
     * Reads a string in either of Kryo's forms: ASCII with the high bit set in its last byte, or a count followed by
     * chars of one to three bytes each.
     */
    private String readString() {
        StringBuilder text = new StringBuilder();
        int next = in.readByte();
        if (next >= 0) {
            for (; next >= 0; next = in.readByte()) {
                text.append((char) next);
            }
            return text.append((char) (next & 0x7F)).toString();
        }
        long count = (next & 0x3F) | ((next & 0x40) == 0 ? 0 : in.readVarint() << 6);
        for (long index = 1; index < count; index++) {
            int lead = in.readByte() & 0xFF;
            int character =
                    lead < 0x80 ? lead : lead < 0xE0 ? lead & 0x1F : (lead & 0x0F) << 6 | (in.readByte() & 0x3F);
            text.append((char) (lead < 0x80 ? character : character << 6 | (in.readByte() & 0x3F)));
        }
        return text.toString();
    }

    /** Reads Kryo's variable-length long, which unlike other varints uses all eight bits of its ninth byte. */
    private long readVarLong() {
        long value = 0;
        for (int shift = 0; shift < 56; shift += 7) {
            byte next = in.readByte();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        return value | (in.readByte() & 0xFFL) << 56;
    }
}
