/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.ImmutableLongArray;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.AvroTypes;
import io.hudinative.reader.avro.RecordDecoder;
import io.hudinative.reader.avro.RecordFrames;
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.roaringbitmap.RoaringBitmap;

/** Reads a log block of Avro records, the usual form of updates. */
final class AvroSource extends LogSource {
    private static final CacheType<FileIdentity.Part, ImmutableLongArray> RECORD_OFFSETS = new CacheType<>(
            "logRecordOffsets", (block, offsets) -> block.retainedBytes() + (long) Long.BYTES * offsets.length());
    private static final int STREAMED_PAGE_BYTES = 4 << 20;
    private static final int MIN_RECORDS_PER_SEEK = 256;
    // Converting a schema is costly, and many blocks have the same one. AvroSchemas returns one instance for equal
    // schemas, so the instance can serve as the key.
    private static final Cache<Schema, HudiType> TYPES =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    AvroSource(Origin origin) {
        super(origin);
    }

    @Override
    int readCount() {
        return new RecordFrames(content()).count();
    }

    @Override
    long bufferBytes() {
        return Math.min(block().contentLength(), RecordFrames.CHUNK_BYTES);
    }

    @Override
    public boolean has(ColumnReference column) {
        return parse(() -> binder().has(column));
    }

    private ColumnBinder binder() {
        return binder(TYPES.get(block().requireSchema(), AvroTypes::of), LegacyCalendar.NONE);
    }

    @Override
    PageStream decode(List<ColumnReference> columns, Optional<RoaringBitmap> records, int pageRows) {
        int wanted = records.map(RoaringBitmap::getCardinality).orElse(rowCount());
        RecordDecoder decoder =
                new RecordDecoder(block().requireSchema(), binder().bind(columns), Math.min(wanted, pageRows));
        // Seeking pays for a few scattered records, and only if the offsets that it needs can be cached.
        if (records.isPresent()
                && wanted <= PAGE_ROWS
                && (wanted - 1L) * MIN_RECORDS_PER_SEEK < rowCount()
                && wanted > 0
                && records.get().last() >= wanted
                && origin.context().options().mergeCache()) {
            return seek(decoder, records.get());
        }
        RecordFrames frames = new RecordFrames(content());
        RoaringBitmap only = records.orElse(null);
        int end = records.map(some -> some.isEmpty() ? 0 : some.last() + 1).orElse(frames.count());
        long pageBytes = pageRows == PAGE_ROWS ? STREAMED_PAGE_BYTES : Long.MAX_VALUE;
        return () -> {
            for (long bytes = 0; frames.index() < end && decoder.count() < pageRows && bytes < pageBytes; ) {
                boolean selected = only == null || only.contains(frames.index());
                ByteCursor record = frames.next();
                if (selected) {
                    bytes += record.remaining();
                    decoder.decode(record);
                }
            }
            return decoder.count() == 0 ? null : SourcePage.create(decoder.flush());
        };
    }

    /** Reads a few records directly at their cached offsets, without walking through the records before them. */
    private PageStream seek(RecordDecoder decoder, RoaringBitmap records) {
        ImmutableLongArray offsets = origin.context().mergeCache(RECORD_OFFSETS).get(part(), this::readOffsets);
        for (int record : records) {
            long start = offsets.get(record) + Integer.BYTES;
            decoder.decode(new ByteCursor(content().read(start, (int) (offsets.get(record + 1) - start))));
        }
        return PageStream.of(decoder.flush());
    }

    /** Returns the offset of each record, followed by the offset at which the last one ends. */
    private ImmutableLongArray readOffsets() {
        RecordFrames frames = new RecordFrames(content());
        long[] offsets = new long[frames.count() + 1];
        for (int record = 0; record < frames.count(); record++) {
            offsets[record] = frames.offset();
            frames.next();
        }
        offsets[frames.count()] = frames.offset();
        return ImmutableLongArray.copyOf(offsets);
    }
}
