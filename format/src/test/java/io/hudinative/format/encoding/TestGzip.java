/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.airlift.slice.Slice;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

final class TestGzip {
    private static final byte[] DATA = "record-key-".repeat(5000).getBytes(UTF_8);

    @Test
    void inflatesOneMemberOrSeveral() throws IOException {
        assertThat(Gzip.inflate(wrappedBuffer(gzip(DATA)), DATA.length)).isEqualTo(DATA);
        assertThat(Gzip.inflate(wrappedBuffer(gzip(new byte[0])), 0)).isEmpty();
        assertThat(Gzip.inflate(wrappedBuffer(Bytes.concat(gzip(DATA), gzip(DATA))), 2 * DATA.length))
                .isEqualTo(Bytes.concat(DATA, DATA));
    }

    @Test
    void inflatesAMemberWhoseHeaderHasAFileName() throws IOException {
        byte[] plain = gzip(DATA);
        byte[] header = Arrays.copyOf(plain, 10);
        header[3] = 8;
        byte[] named = Bytes.concat(header, "page\0".getBytes(UTF_8), Arrays.copyOfRange(plain, 10, plain.length));

        assertThat(Gzip.inflate(wrappedBuffer(named), DATA.length)).isEqualTo(DATA);
    }

    @Test
    void refusesAnotherSize() throws IOException {
        Slice compressed = wrappedBuffer(gzip(DATA));
        for (int size : new int[] {-1, 0, DATA.length - 1, DATA.length + 1, Integer.MAX_VALUE}) {
            assertThatThrownBy(() -> Gzip.inflate(compressed, size)).isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void aFlippedBitNeverGivesOtherData() throws IOException {
        byte[] compressed = gzip(DATA);
        int refused = 0;
        for (int bit = 0; bit < Byte.SIZE * compressed.length; bit++) {
            byte[] garbled = compressed.clone();
            garbled[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            try {
                assertThat(Gzip.inflate(wrappedBuffer(garbled), DATA.length)).isEqualTo(DATA);
            } catch (MalformedException _) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(4 * compressed.length);
    }

    private static byte[] gzip(byte[] data) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream stream = new GZIPOutputStream(bytes)) {
            stream.write(data);
        }
        return bytes.toByteArray();
    }
}
