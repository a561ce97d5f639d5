/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.BloomFilter;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestBloomFilter {
    /** The {@code types} tables have keys past ASCII, whose last bytes Hadoop's hash takes with their signs. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_cow_trips",
                "v6_mor_trips",
                "v8_mor_trips",
                "v6_mor_types",
                "v9_mor_types",
                "v9_mor_many_pages"
            })
    void holdsEveryKeyOfItsFileAndFewOthers(String table) {
        Snapshot snapshot = UnpackedTables.latest(table);
        int filters = 0;
        for (FileSlice slice : UnpackedTables.slices(snapshot)) {
            try (ParquetFile file = ParquetFile.open(snapshot.table(), slice.firstFile())) {
                Optional<BloomFilter> filter = file.readBloomFilter();
                if (filter.isPresent()) {
                    filters++;
                    assertThat(BaseFileKeys.of(snapshot, slice))
                            .isNotEmpty()
                            .allMatch(key -> filter.get().mayContain(utf8Slice(key)));
                    assertThat(IntStream.range(0, 2000)
                                    .filter(index -> filter.get().mayContain(utf8Slice("absent-" + index))))
                            .hasSizeLessThan(5);
                }
            }
        }
        assertThat(filters).isPositive();
    }

    @Test
    void rejectsFiltersThatItWouldMisread() {
        Slice oneByte = encode(-1, 1, 8, 1);

        assertThat(BloomFilter.decode(oneByte, "SIMPLE").mayContain(utf8Slice("key")))
                .isFalse();
        assertThatThrownBy(() -> BloomFilter.decode(oneByte, "DYNAMIC_V1")).hasMessageContaining("unknown type");
        assertThatThrownBy(() -> BloomFilter.decode(utf8Slice("?"), "SIMPLE")).hasMessageContaining("not base64");
        assertThat(List.of(
                        encode(0, 1, 8, 1),
                        encode(-1, 0, 8, 1),
                        encode(-1, 1, 0, 0),
                        encode(-1, 1, 9, 1),
                        encode(-1, 1, 8, 2)))
                .allSatisfy(text -> assertThatThrownBy(() -> BloomFilter.decode(text, "SIMPLE"))
                        .isInstanceOf(MalformedException.class));
    }

    private static Slice encode(int version, int hashType, int bitCount, int byteCount) {
        return wrappedBuffer(Base64.getEncoder()
                .encode(ByteBuffer.allocate(13 + byteCount)
                        .putInt(version)
                        .putInt(3)
                        .put((byte) hashType)
                        .putInt(bitCount)
                        .array()));
    }
}
