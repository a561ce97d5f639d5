/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static java.lang.Math.toIntExact;

import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.PrefetchedBytes;
import io.trino.parquet.DataPageV1;
import io.trino.parquet.DictionaryPage;
import io.trino.parquet.Page;
import io.trino.parquet.ParquetCompressionUtils;
import io.trino.parquet.ParquetDataSourceId;
import io.trino.parquet.ParquetEncoding;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.reader.PageReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;

/**
 * Fetches and decompresses single pages of a column chunk that is not nested, at the places that its offset index
 * gives.
 */
final class ColumnPages {
    private static final CacheType<FileIdentity.Part, DictionaryPage> DICTIONARIES = new CacheType<>(
            "parquetDictionaries",
            (part, page) -> part.retainedBytes() + page.getSlice().getRetainedSize());
    // Pages within a span of this size are fetched together, as the unwanted bytes cost less than another request.
    private static final int MAX_SPAN_BYTES = 1 << 20;

    private final ParquetFile file;
    private final PrefetchedBytes bytes;
    private final ColumnChunkMetadata chunk;
    private final OffsetIndex offsets;
    private final ParquetDataSourceId id;
    private final long maxPageBytes;

    private record StoredPage(PageHeader header, Slice data) {}

    ColumnPages(
            ParquetFile file,
            PrefetchedBytes bytes,
            ColumnChunkMetadata chunk,
            OffsetIndex offsets,
            ParquetReaderOptions options) {
        this.file = file;
        this.bytes = bytes;
        this.chunk = chunk;
        this.offsets = offsets;
        this.id = new ParquetDataSourceId(file.identity().file().name());
        this.maxPageBytes = ParquetCalls.maxPageBytes(options);
    }

    /**
     * Returns a reader over the pages that hold the rows, and over the dictionary if those pages need it.
     *
     * @param rows row numbers within the row group, in ascending order
     */
    PageReader read(int[] rows, long rowCount) throws IOException {
        int[] wanted =
                Arrays.stream(rows).map(row -> pageOf(row, rowCount)).distinct().toArray();
        FileIdentity.Part dictionary = file.identity().at(chunk.getStartingPos());
        boolean fetchDictionary = chunk.getEncodingStats().hasDictionaryPages()
                && !file.table().cache(DICTIONARIES).contains(dictionary);
        int last = wanted[wanted.length - 1];
        long start = fetchDictionary ? chunk.getStartingPos() : offsets.getOffset(wanted[0]);
        long length = offsets.getOffset(last) + offsets.getCompressedPageSize(last) - start;
        if (length <= MAX_SPAN_BYTES) {
            bytes.fetch(start, (int) length);
        }
        List<Page> pages = new ArrayList<>();
        boolean needsDictionary = false;
        for (int page : wanted) {
            DataPageV1 data = dataPage(page);
            needsDictionary |= data.getValueEncoding() == ParquetEncoding.PLAIN_DICTIONARY
                    || data.getValueEncoding() == ParquetEncoding.RLE_DICTIONARY;
            pages.add(data);
        }
        if (needsDictionary) {
            pages.addFirst(file.table().cache(DICTIONARIES).get(dictionary, () -> file.guard(this::dictionary)));
        }
        return ParquetCalls.uncompressedPages(id, pages);
    }

    private int pageOf(int row, long rowCount) {
        int page = 0;
        while (offsets.getLastRowIndex(page, rowCount) < row) {
            page++;
        }
        return page;
    }

    /**
     * Returns the bytes of a plain-encoded page's values, without the definition levels that precede them. The result
     * is empty if the levels are not RLE-encoded, because only that encoding records its length.
     */
    Optional<Slice> plainValues(ColumnDescriptor column, int page) throws IOException {
        StoredPage stored = fetch(offsets.getOffset(page), offsets.getCompressedPageSize(page));
        Slice data = decompress(stored);
        if (column.getMaxDefinitionLevel() == 0) {
            return Optional.of(data);
        }
        if (stored.header().getData_page_header().getDefinition_level_encoding() != Encoding.RLE) {
            return Optional.empty();
        }
        int start = Integer.BYTES + data.getInt(0);
        return Optional.of(data.slice(start, data.length() - start));
    }

    private Slice decompress(StoredPage stored) throws IOException {
        int size = stored.header().getUncompressed_page_size();
        return codec() == CompressionCodec.GZIP
                ? CheckedPages.inflate(stored.header(), stored.data())
                : ParquetCompressionUtils.decompress(id, codec(), stored.data(), size);
    }

    private DataPageV1 dataPage(int page) throws IOException {
        StoredPage stored = fetch(offsets.getOffset(page), offsets.getCompressedPageSize(page));
        DataPageHeader header = stored.header().getData_page_header();
        return ParquetCalls.dataPage(
                decompress(stored),
                header.getNum_values(),
                stored.header().getUncompressed_page_size(),
                offsets.getFirstRowIndex(page),
                encoding(header.getRepetition_level_encoding()),
                encoding(header.getDefinition_level_encoding()),
                encoding(header.getEncoding()),
                page);
    }

    private DictionaryPage dictionary() throws IOException {
        StoredPage stored = fetch(chunk.getStartingPos(), toIntExact(offsets.getOffset(0) - chunk.getStartingPos()));
        PageHeader header = stored.header();
        return new DictionaryPage(
                decompress(stored),
                header.getDictionary_page_header().getNum_values(),
                encoding(header.getDictionary_page_header().getEncoding()));
    }

    private StoredPage fetch(long offset, int length) throws IOException {
        SliceInput input = bytes.read(offset, length).getInput();
        PageHeader header = Util.readPageHeader(input);
        Slice data = input.readSlice(header.getCompressed_page_size());
        CheckedPages.check(header, data, maxPageBytes);
        return new StoredPage(header, data);
    }

    private CompressionCodec codec() {
        return chunk.getCodec().getParquetCompressionCodec();
    }

    private static ParquetEncoding encoding(Encoding stored) {
        return ParquetEncoding.valueOf(stored.name());
    }
}
