/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroBinary;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.FileBytes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Decodes a delete block of a log file, which lists the deleted record keys, each with an ordering value. */
public final class DeleteBlock {
    private static final int MAX_BYTES = 1 << 30;
    private static final int DECIMAL_SCALE = 15;

    private DeleteBlock() {}

    public static void read(FileBytes content, BiConsumer<Slice, DeleteOrdering> entries) {
        if (content.length() > MAX_BYTES) {
            throw MalformedException.pastLimit("a delete block is larger than the limit of 1GB");
        }
        ByteCursor in = new ByteCursor(content.read(0, (int) content.length()));
        int version = in.readInt();
        Slice body = in.readSlice(in.readInt());
        switch (version) {
            case 1, 2 -> KryoDeletes.read(body, version == 2, entries);
            case 3 -> readAvro(new ByteCursor(body), entries);
            default -> throw new MalformedException("a delete block has the unknown version " + version);
        }
    }

    /**
     * Reads the Avro form. The block stores no schema, as it is always an array of records with a key, a partition path
     * and an ordering value.
     */
    private static void readAvro(ByteCursor in, BiConsumer<Slice, DeleteOrdering> entries) {
        for (int count = AvroBinary.readItemCount(in); count > 0; count = AvroBinary.readItemCount(in)) {
            for (int entry = 0; entry < count; entry++) {
                checkFormat(AvroBinary.readBranch(in, 2) == 1, "a delete has no key");
                Slice key = in.readSlice(in.readZigZag());
                if (AvroBinary.readBranch(in, 2) == 1) {
                    in.take(in.readZigZag());
                }
                entries.accept(key, readOrdering(in, true));
            }
        }
        checkFormat(in.remaining() == 0, "a delete block has bytes after its last entry");
    }

    /** Reads an ordering value, which is a union with a branch for each type that an ordering field can have. */
    private static DeleteOrdering readOrdering(ByteCursor in, boolean outermost) {
        return switch (AvroBinary.readBranch(in, 13)) {
            case 0 -> DeleteOrdering.Plain.PLAIN;
            case 1 -> new DeleteOrdering.Whole(in.readByte());
            case 2 -> {
                long value = in.readZigZag();
                yield value == 0 && outermost ? DeleteOrdering.Plain.PLAIN : new DeleteOrdering.Whole(value);
            }
            case 3, 8, 10 -> new DeleteOrdering.Whole(in.readZigZag());
            case 4 -> DeleteOrdering.Floating.of(Float.intBitsToFloat(in.readLittleEndianInt()));
            case 5 -> new DeleteOrdering.Floating(Double.longBitsToDouble(in.readLittleEndianLong()));
            case 6, 7 -> new DeleteOrdering.Bytes(in.readSlice(in.readZigZag()));
            case 9 -> decimal(in.readSlice(in.readZigZag()), DECIMAL_SCALE);
            case 11 -> new DeleteOrdering.Micros(in.readZigZag());
            default -> outermost ? readSeveral(in) : new DeleteOrdering.Whole(in.readZigZag());
        };
    }

    static DeleteOrdering decimal(Slice unscaled, int scale) {
        checkFormat(
                unscaled.length() > 0 && unscaled.length() <= 64 && scale >= -100 && scale <= 100,
                "a delete's decimal is not valid");
        return new DeleteOrdering.Decimal(new BigDecimal(new BigInteger(unscaled.getBytes()), scale));
    }

    private static DeleteOrdering readSeveral(ByteCursor in) {
        List<DeleteOrdering> values = new ArrayList<>();
        if (AvroBinary.readBranch(in, 2) == 1) {
            for (int count = AvroBinary.readItemCount(in); count > 0; count = AvroBinary.readItemCount(in)) {
                for (int item = 0; item < count; item++) {
                    values.add(readOrdering(in, false));
                }
            }
        }
        return values.isEmpty() ? DeleteOrdering.Plain.PLAIN : new DeleteOrdering.Several(values);
    }
}
