/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.apache.avro.io.BinaryData;
import org.junit.jupiter.api.Test;

final class TestWords {
    @Test
    void readsTheNumbersThatAvroWrote() {
        Random random = new Random(1);
        for (int round = 0; round < 10_000; round++) {
            long number = random.nextLong() >> random.nextInt(Long.SIZE);
            byte[] bytes = new byte[16];
            random.nextBytes(bytes);
            int size = BinaryData.encodeLong(number, bytes, 0);
            long word = Words.at(bytes, 0);

            assertThat(Words.numberBytes(word)).isEqualTo(Math.min(size, Long.BYTES + 1));
            if (size <= Long.BYTES) {
                assertThat(Words.number(word, size)).isEqualTo(number);
            }
        }
    }
}
