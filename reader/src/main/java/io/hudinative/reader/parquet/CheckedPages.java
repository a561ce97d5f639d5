/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.lang.Math.toIntExact;

import com.google.common.io.CountingInputStream;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.format.encoding.Gzip;
import io.hudinative.reader.context.Reservation;
import io.trino.parquet.ChunkReader;
import io.trino.parquet.reader.ChunkedInputStream;
import java.io.IOException;
import java.util.AbstractCollection;
import java.util.Iterator;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/**
 * Feeds one column chunk to Trino's reader as alternating page headers and page data. Each page is checked, and
 * inflated if requested, only when the reader gets to it.
 *
 * <p>{@link ChunkedInputStream} takes a collection, but only iterates over it once, so the size here is a placeholder.
 */
final class CheckedPages extends AbstractCollection<ChunkReader> {
    private final ChunkedInputStream stored;
    private final boolean inflate;
    private final long maxPageBytes;
    private final Reservation memory;
    private long remaining;
    private Slice data = EMPTY_SLICE;

    CheckedPages(ChunkedInputStream stored, long length, boolean inflate, long maxPageBytes, Reservation memory) {
        this.stored = stored;
        this.remaining = length;
        this.inflate = inflate;
        this.maxPageBytes = maxPageBytes;
        this.memory = memory;
    }

    /** Checks a page's size and checksum. Call this before the page is decompressed or memory is allocated for it. */
    static void check(PageHeader header, Slice data, long maxPageBytes) {
        checkFormat(
                header.getUncompressed_page_size() <= maxPageBytes, "a page is larger than parquet.max-page-read-size");
        if (header.isSetCrc()) {
            CRC32 crc = new CRC32();
            crc.update(data.toByteBuffer());
            checkFormat((int) crc.getValue() == header.getCrc(), "a page fails its checksum");
        }
    }

    /**
     * Inflates a gzip page that has been {@link #check checked}. Gzip's own checksum is verified only if the page had
     * none.
     */
    static Slice inflate(PageHeader header, Slice data) {
        int size = header.getUncompressed_page_size();
        return size == 0 ? EMPTY_SLICE : wrappedBuffer(Gzip.inflate(data, size));
    }

    @Override
    public int size() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Iterator<ChunkReader> iterator() {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return remaining > 0 || data.length() > 0;
            }

            @Override
            public ChunkReader next() {
                return new Piece();
            }
        };
    }

    private Slice nextPiece() throws IOException {
        if (data.length() > 0) {
            Slice piece = data;
            data = EMPTY_SLICE;
            return piece;
        }
        CountingInputStream counted = new CountingInputStream(stored);
        PageHeader header = Util.readPageHeader(counted);
        remaining -= counted.getCount() + header.getCompressed_page_size();
        checkFormat(remaining >= 0 && header.getCompressed_page_size() >= 0, "a page runs past its column");
        data = stored.getSlice(header.getCompressed_page_size());
        check(header, data, maxPageBytes);
        if (inflate) {
            data = inflate(header, data);
            memory.setBytes(data.length());
        }
        DynamicSliceOutput rewritten = new DynamicSliceOutput(toIntExact(counted.getCount()) + Long.BYTES);
        Util.writePageHeader(header.setCompressed_page_size(data.length()), rewritten);
        return rewritten.slice();
    }

    private final class Piece implements ChunkReader {
        private boolean read;

        @Override
        public long getDiskOffset() {
            return 0;
        }

        @Override
        public Slice read() throws IOException {
            read = true;
            return nextPiece();
        }

        /** The stream frees an unread piece only when it is being closed, so that releases the whole chunk. */
        @Override
        public void free() {
            if (!read || (remaining == 0 && data.length() == 0)) {
                remaining = 0;
                data = EMPTY_SLICE;
                stored.close();
                memory.setBytes(0);
            }
        }
    }
}
