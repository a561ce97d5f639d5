/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.testing.MemoryBytes;
import io.hudinative.format.time.InstantTime;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

final class TestLogFileScanner {
    private static final int COMMAND = 0;
    private static final int DELETE = 1;
    private static final int CORRUPT = 2;
    private static final int AVRO = 3;
    private static final int PARQUET = 5;

    private static final byte[] FIRST = block(AVRO, Map.of(0, "10"), "first");
    private static final byte[] SECOND = block(DELETE, Map.of(0, "20"), "second");

    @Test
    void readsHeadersAndLocatesContent() {
        byte[] file = Bytes.concat(
                block(
                        PARQUET,
                        Map.of(0, "30", 2, "\"long\"", 4, "10,20", 5, "rows", 7, "true", 8, "05", 99, "unknown"),
                        "holds #HUDI# itself"),
                block(COMMAND, Map.of(0, "40", 1, "30", 3, "0"), ""));

        List<LogBlock> blocks = scan(file, file.length);

        assertThat(blocks).hasSize(2);
        assertThat(blocks.getFirst())
                .isEqualTo(new LogBlock(
                        LogBlock.Type.PARQUET,
                        InstantTime.of("30"),
                        Optional.of(Schema.create(Schema.Type.LONG)),
                        true,
                        Optional.empty(),
                        List.of(InstantTime.of("10"), InstantTime.of("20")),
                        Optional.of(new RecordPositions(InstantTime.of("05"), utf8Slice("rows"))),
                        new String(file, ISO_8859_1).indexOf("holds"),
                        "holds #HUDI# itself".length()));
        assertThat(blocks.getLast().rollbackTarget()).contains(InstantTime.of("30"));
    }

    @Test
    void stepsOverABlockThatAFailedWriteToreAtAnyByte() {
        for (int length = 0; length < SECOND.length; length++) {
            byte[] torn = Arrays.copyOf(SECOND, length);

            assertThat(scan(Bytes.concat(FIRST, torn), FIRST.length))
                    .extracting(block -> block.instant().text())
                    .containsExactly("10");
            assertThat(scan(Bytes.concat(FIRST, torn, FIRST), FIRST.length))
                    .as("torn at %s", length)
                    .extracting(block -> block.instant().text())
                    .containsExactly("10", "10");
        }
    }

    @Test
    void findsTheNextBlockAcrossTheEndOfASearchWindow() {
        byte[] large = block(AVRO, Map.of(0, "15"), "x".repeat(5000));
        for (int length = 1010; length < 1040; length++) {
            assertThat(scan(Bytes.concat(Arrays.copyOf(large, length), SECOND), 0))
                    .extracting(block -> block.instant().text())
                    .containsExactly("20");
        }
    }

    @Test
    void rejectsATornBlockThatWasCommitted() {
        byte[] whole = Bytes.concat(FIRST, SECOND);
        for (int length = FIRST.length + 1; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);

            assertThatThrownBy(() -> scan(cut, whole.length))
                    .isInstanceOf(MalformedException.class)
                    .hasMessageContaining("offset " + FIRST.length);
        }
    }

    @Test
    void rejectsDamageToTheFrameOfACommittedBlock() {
        // The magic, the length, the version, and the length at the end.
        IntStream.concat(IntStream.range(0, 18), IntStream.range(FIRST.length - Long.BYTES, FIRST.length))
                .forEach(offset -> {
                    byte[] file = Bytes.concat(FIRST, SECOND);
                    file[offset] ^= 0x10;

                    assertThatThrownBy(() -> scan(file, file.length), "byte %s", offset)
                            .isInstanceOf(MalformedException.class);
                });
    }

    @Test
    void rejectsBytesThatNoWriteWouldLeave() {
        assertThatThrownBy(() -> scan(Bytes.concat(FIRST, new byte[100]), 0)).isInstanceOf(MalformedException.class);
    }

    @Test
    void rejectsHeadersThatCannotBeActedOn() {
        assertThatThrownBy(() -> scan(block(AVRO, Map.of(), ""), 0)).hasMessageContaining("names no instant");
        assertThatThrownBy(() -> scan(block(CORRUPT, Map.of(0, "10"), ""), 0)).hasMessageContaining("unknown type");
        assertThatThrownBy(() -> scan(block(COMMAND, Map.of(0, "10", 3, "0"), ""), 0))
                .hasMessageContaining("not a rollback");
    }

    private static List<LogBlock> scan(byte[] file, int committedBytes) {
        return LogFileScanner.scan(
                new MemoryBytes(file),
                committedBytes == 0 ? List.of() : List.of(new LogFile.ByteRange(0, committedBytes)));
    }

    private static byte[] block(int type, Map<Integer, String> header, String content) {
        ByteBuffer out = ByteBuffer.allocate(1000 + content.length());
        out.put("#HUDI#".getBytes(UTF_8)).putLong(0).putInt(1).putInt(type).putInt(header.size());
        new TreeMap<>(header)
                .forEach((key, value) -> out.putInt(key).putInt(value.length()).put(value.getBytes(UTF_8)));
        out.putLong(content.length()).put(content.getBytes(UTF_8)).putInt(0);
        int length = out.position();
        out.putLong(length).putLong(6, length - 6);
        return Arrays.copyOf(out.array(), out.position());
    }
}
