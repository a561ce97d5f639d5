/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.fuzz;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.lang.Math.toIntExact;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.LogFileScanner;
import io.hudinative.format.testing.MemoryBytes;
import io.hudinative.metadata.properties.TableProperties;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.hudi.io.compress.CompressionCodec;
import org.apache.hudi.io.hfile.HFileContext;
import org.apache.hudi.io.hfile.HFileWriter;
import org.apache.hudi.io.hfile.HFileWriterImpl;

/** Takes the inputs that fuzzing starts from out of a table's files. */
final class Seeds {
    static final int MAX_BYTES = 16 << 10;
    private static final String CENTRAL_FILE = """
            {"warehouses": [{"primary": "east", "regions": {"east": "s3://east/lake", "west": "hdfs://west:8020/lake/"}}],
             "tables": [{"name": "rides.trips", "indexes": {"record_index": false},
               "bucketOptions": {"hoodie.index.type": "BUCKET", "hoodie.bucket.index.num.buckets": "8",
                 "hoodie.bucket.index.partition.expressions": "2024.*,16"}}]}
            """;

    private Seeds() {}

    /** Text and bytes in one input, with a zero between them. */
    @SuppressWarnings("ArrayRecordComponent")
    record Pair(String text, byte[] content) {
        static Pair of(byte[] bytes) {
            int zero = Bytes.indexOf(bytes, (byte) 0);
            checkFormat(zero >= 0, "an input has two parts");
            return new Pair(new String(bytes, 0, zero, UTF_8), Arrays.copyOfRange(bytes, zero + 1, bytes.length));
        }

        byte[] bytes() {
            return Bytes.concat((text + "\0").getBytes(UTF_8), content);
        }
    }

    /** Checksums stop nearly every change to a table's own, so one without them and with many blocks is added. */
    static Stream<byte[]> hfiles(Path table) {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        try (HFileWriter writer = new HFileWriterImpl(
                HFileContext.builder()
                        .compressionCodec(CompressionCodec.NONE)
                        .blockSize(100)
                        .build(),
                plain)) {
            for (int key = 10; key < 20; key++) {
                writer.append("key" + key, new byte[key]);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Stream.concat(
                Stream.of(plain.toByteArray()),
                files(table, ".*/metadata/.*\\.hfile").limit(1).map(Seeds::read));
    }

    static Stream<byte[]> logs(Path table) {
        return files(table, "(?!.*/\\.hoodie/).*\\.log\\.\\d+_[\\d-]+").map(Seeds::read);
    }

    static Stream<byte[]> avroBlocks(Path table) {
        return blocks(
                table,
                LogBlock.Type.AVRO,
                (block, content) -> new Pair(block.requireSchema().toString(), content).bytes());
    }

    static Stream<byte[]> deleteBlocks(Path table) {
        return blocks(table, LogBlock.Type.DELETE, (_, content) -> content);
    }

    static Stream<byte[]> commits(Path table) {
        return files(table, "(?!.*/metadata/).*/\\.hoodie/(timeline/)?[\\d_]+\\.\\w*commit")
                .map(file ->
                        new Pair(file.getFileName() + "\n20990101000000000.deltacommit.inflight", read(file)).bytes());
    }

    static Stream<byte[]> configurations(Path table) {
        return Stream.of(read(table.resolve(TableProperties.PATH)), CENTRAL_FILE.getBytes(UTF_8));
    }

    private static Stream<byte[]> blocks(Path table, LogBlock.Type type, BiFunction<LogBlock, byte[], byte[]> seed) {
        return logs(table)
                .flatMap(log -> LogFileScanner.scan(new MemoryBytes(log), List.of()).stream()
                        .filter(block -> block.type() == type)
                        .map(block -> seed.apply(
                                block,
                                Arrays.copyOfRange(
                                        log,
                                        toIntExact(block.contentOffset()),
                                        toIntExact(block.contentOffset() + block.contentLength())))));
    }

    private static Stream<Path> files(Path table, String pattern) {
        try (Stream<Path> files = Files.walk(table)) {
            return files.filter(file -> file.toString().matches(pattern)).sorted().toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
