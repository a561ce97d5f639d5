/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.Counters;
import io.hudinative.format.testing.MemoryBytes;
import org.junit.jupiter.api.Test;

final class TestPrefetchedBytes {
    @Test
    void readsStorageOnlyOutsideItsRangesAndItsWindow() {
        Counters counters = new Counters();
        FileBytes file = new MeteredBytes(new MemoryBytes("0123456789abcdef".getBytes(UTF_8)), counters);
        try (PrefetchedBytes bytes = new PrefetchedBytes(file, 4)) {
            bytes.keep(10, utf8Slice("abcdef"));
            assertThat(readFully(bytes, 11, 5)).isEqualTo("bcdef");
            assertThat(counters.get(MeteredBytes.BYTES_READ)).isZero();

            assertThat(bytes.read(1, 1).toStringUtf8()).isEqualTo("1");
            assertThat(readFully(bytes, 3, 2)).isEqualTo("34");
            assertThat(counters.get(MeteredBytes.BYTES_READ)).isEqualTo(4);

            assertThat(readFully(bytes, 6, 6)).isEqualTo("6789ab");
            assertThat(counters.get(MeteredBytes.BYTES_READ)).isEqualTo(10);
        }
    }

    private static String readFully(FileBytes bytes, long position, int length) {
        byte[] buffer = new byte[length];
        bytes.readFully(position, buffer, 0, length);
        return new String(buffer, UTF_8);
    }
}
