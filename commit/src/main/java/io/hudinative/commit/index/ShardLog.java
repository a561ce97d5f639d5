/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;

import com.google.common.io.FileBackedOutputStream;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.hfile.HFileWriter;
import io.hudinative.format.log.LogWriter;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One commit's changes to one file group of the metadata table, which is called a shard here. They are encoded as a log
 * before the table's lock is taken, and wait in a temporary file if they are many.
 */
public final class ShardLog implements AutoCloseable {
    private static final int MEMORY_BYTES = 256 << 10;

    // A block's length comes before its content, so each block is put together in memory.
    private static final int BLOCK_BYTES = 16 << 20;

    private final FileBackedOutputStream content = new FileBackedOutputStream(MEMORY_BYTES);
    private final LogWriter log;
    private final String index;
    private final DynamicSliceOutput block = new DynamicSliceOutput(1024);
    private final List<Slice> deleted = new ArrayList<>();
    private HFileWriter cells;
    private long deletedBytes;
    private long records;
    private long deletes;

    public ShardLog(String index, InstantTime time) {
        this.index = index;
        this.log = new LogWriter(content, time, MetadataRecords.SCHEMA);
    }

    /** Keys must come in the order of their bytes. */
    public void put(Slice key, Slice value) {
        try {
            cells = cells == null ? new HFileWriter(block, MetadataRecords.SCHEMA) : cells;
            cells.append(key, value);
            records++;
            if (block.size() > BLOCK_BYTES) {
                flush();
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }

    public void delete(Slice key) {
        deleted.add(key);
        deletes++;
        deletedBytes += key.length() + Long.SIZE;
        if (deletedBytes > BLOCK_BYTES) {
            flush();
        }
    }

    /** Encodes what is left, after which the log holds no more memory. */
    public void flush() {
        try {
            if (cells != null) {
                cells.finish();
                log.writeHFile(block.slice());
                block.reset();
                cells = null;
            }
            if (!deleted.isEmpty()) {
                log.writeDeletes(index, deleted, Optional.empty());
                deleted.clear();
                deletedBytes = 0;
            }
        } catch (IOException e) {
            throw failed(e);
        }
    }

    boolean isEmpty() {
        return records + deletes == 0;
    }

    WrittenFile writeTo(WritableStorage files, FileSlice shard, String name) {
        flush();
        long length = files.write(StoredFile.join(shard.partition(), name), content.asByteSource()::copyTo);
        return WrittenFile.ofIndex(index, name, length, shard.fileNames(), records, deletes);
    }

    @Override
    public void close() {
        try {
            content.reset();
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private static TrinoException failed(IOException cause) {
        return new TrinoException(
                HUDI_WRITE_FAILED, "Cannot keep index entries in the temporary folder: " + cause.getMessage(), cause);
    }
}
