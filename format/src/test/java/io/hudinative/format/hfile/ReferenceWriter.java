/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static java.lang.Math.floorMod;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import io.airlift.slice.Slices;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.util.ChecksumType;
import org.apache.hudi.io.compress.CompressionCodec;
import org.apache.hudi.io.hfile.HFileContext;
import org.apache.hudi.io.hfile.HFileWriter;
import org.apache.hudi.io.hfile.HFileWriterImpl;

/** The writers of the HFiles in Hudi tables: HBase's through Hudi 1.0, and Hudi's own since. */
sealed interface ReferenceWriter {
    String SCHEMA = "{\"type\":\"record\",\"name\":\"cell\",\"fields\":[]}";

    /** Returns the order in which this writer requires its keys. */
    Comparator<String> order();

    void write(List<String> sortedKeys, OutputStream out) throws IOException;

    /** A file in which each key has the value that {@link #valueOf} gives. */
    default byte[] write(Collection<String> keys) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            write(keys.stream().sorted(order()).toList(), out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    /** Derives a value from a key. The values have several lengths, including zero. */
    static String valueOf(String key) {
        return Integer.toString(key.hashCode()).repeat(floorMod(key.hashCode(), 5));
    }

    /** @param indexBlockBytes the smaller, the more levels the index has */
    record HBase(Compression.Algorithm codec, ChecksumType checksum, int blockBytes, int indexBlockBytes, boolean tags)
            implements ReferenceWriter {
        @Override
        public Comparator<String> order() {
            return comparing(Slices::utf8Slice);
        }

        @Override
        public void write(List<String> sortedKeys, OutputStream out) throws IOException {
            Configuration configuration = new Configuration(false);
            configuration.setInt("hfile.index.block.max.size", indexBlockBytes);
            configuration.setInt("hfile.index.block.min.entries", 2);
            try (var writer = org.apache.hadoop.hbase.io.hfile.HFile.getWriterFactory(
                            configuration, CacheConfig.DISABLED)
                    .withOutputStream(new FSDataOutputStream(out, null))
                    .withFileContext(new HFileContextBuilder()
                            .withCompression(codec)
                            .withChecksumType(checksum)
                            .withBytesPerCheckSum(200)
                            .withBlockSize(blockBytes)
                            .withIncludesTags(tags)
                            .build())
                    .create()) {
                for (String key : sortedKeys) {
                    writer.append(new KeyValue(
                            key.getBytes(UTF_8), null, null, valueOf(key).getBytes(UTF_8)));
                }
                writer.appendFileInfo("schema".getBytes(UTF_8), SCHEMA.getBytes(UTF_8));
            }
        }
    }

    record Hudi(CompressionCodec codec, int blockBytes) implements ReferenceWriter {
        @Override
        public Comparator<String> order() {
            return naturalOrder();
        }

        @Override
        public void write(List<String> sortedKeys, OutputStream out) throws IOException {
            try (HFileWriter writer = new HFileWriterImpl(
                    HFileContext.builder()
                            .compressionCodec(codec)
                            .blockSize(blockBytes)
                            .build(),
                    out)) {
                for (String key : sortedKeys) {
                    writer.append(key, valueOf(key).getBytes(UTF_8));
                }
                writer.appendFileInfo("schema", SCHEMA.getBytes(UTF_8));
            }
        }
    }
}
