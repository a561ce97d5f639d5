/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.changes;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.OpenLogFile;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.AvroTypes;
import io.hudinative.reader.avro.RecordDecoder;
import io.hudinative.reader.avro.RecordFrames;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.avro.Schema;

/**
 * Reads the change data capture (CDC) files that Hudi writes with each commit if the table asks for them.
 *
 * <p>Each record says that a key was inserted, updated or deleted. Depending on the table's logging mode, it also holds
 * the row before the change, the row after it, both or neither. A missing row is looked up by its key in the slice as
 * it was before or after the commit.
 */
final class CapturedChanges {
    static final String BYTES_READ = "changeBytesCaptured";

    private static final int RECORDS_PER_BATCH = 65_536;
    private static final int BYTES_PER_BATCH = 16 << 20;

    private final ChangeImages images;
    private final ReadContext context;
    private final String partition;

    CapturedChanges(ChangeImages images) {
        this.images = images;
        this.context = images.context();
        this.partition = images.slice(true).partition();
    }

    PageStream read() {
        return PageStream.concat(Lists.transform(images.change().captured(), file -> () -> {
            OpenLogFile log = new OpenLogFile(context.table(), partition, file, 0);
            return PageStream.lazy(() ->
                            PageStream.concat(Lists.transform(log.blocks(), block -> () -> read(log, block))))
                    .onClose(log::close);
        }));
    }

    private PageStream read(OpenLogFile log, LogBlock block) {
        context.table().counters().add(BYTES_READ, block.contentLength());
        String path = log.file().path();
        RecordFrames frames = context.table().parse(path, () -> {
            checkFormat(
                    block.type() == LogBlock.Type.CHANGES
                            && block.instant().equals(images.change().instant()),
                    "it holds a block that is not of its commit's changes");
            return new RecordFrames(log.content(block));
        });
        return PageStream.concat(new AbstractIterator<>() {
            @Override
            protected Supplier<PageStream> computeNext() {
                return frames.index() == frames.count()
                        ? endOfData()
                        : () -> context.table().parse(path, () -> readBatch(block.requireSchema(), frames));
            }
        });
    }

    private PageStream readBatch(Schema schema, RecordFrames frames) {
        List<Side> sides = List.of(new Side(schema, false), new Side(schema, true));
        long end = frames.offset() + BYTES_PER_BATCH;
        for (int count = 0;
                count < RECORDS_PER_BATCH && frames.index() < frames.count() && frames.offset() < end;
                count++) {
            AvroValue record = AvroValue.read(schema, frames.next());
            String operation = record.field("op").asString();
            checkFormat(Set.of("i", "u", "d").contains(operation), "a change is of an unknown kind");
            sides.stream()
                    .filter(side -> !operation.equals(side.after ? "d" : "i"))
                    .forEach(side -> side.add(record, operation.equals("u")));
        }
        return PageStream.concat(sides.stream().map(Side::pages).toList());
    }

    /** Collects the rows of one batch of changes as they were either before or after the commit. */
    private final class Side {
        private final boolean after;
        private final String field;
        private final Optional<RecordDecoder> decoder;
        private final List<ChangeType> decodedTypes = new ArrayList<>();
        private final Map<Slice, ChangeType> typesByKey = new HashMap<>();

        Side(Schema change, boolean after) {
            this.after = after;
            this.field = after ? "after" : "before";
            this.decoder = Optional.ofNullable(change.getField(field)).map(image -> {
                List<Schema> branches = AvroTypes.branches(image.schema());
                checkFormat(
                        branches.size() == 1 && branches.getFirst().getType() == Schema.Type.RECORD,
                        "a change's image is not a record");
                HudiType type = AvroTypes.of(branches.getFirst());
                ColumnBinder binder = new ColumnBinder(
                        context.definition(), partition, images.change().instant(), type, LegacyCalendar.NONE);
                return new RecordDecoder(branches.getFirst(), binder.bind(images.columns()), 1024);
            });
        }

        void add(AvroValue record, boolean update) {
            ChangeType type = ChangeType.of(after, update);
            if (decoder.isEmpty()) {
                typesByKey.put(record.field("record_key").asSlice().copy(), type);
            } else if (!record.field(field).isNull()) {
                decoder.get().decode(record.field(field).cursor());
                decodedTypes.add(type);
            }
        }

        Supplier<PageStream> pages() {
            if (!decodedTypes.isEmpty()) {
                SourcePage page = images.select(
                        SourcePage.create(decoder.orElseThrow().flush()), 0, decodedTypes.toArray(ChangeType[]::new));
                return () -> PageStream.of(page.getPage());
            }
            return () -> typesByKey.isEmpty()
                    ? PageStream.EMPTY
                    : images.read(
                            after,
                            List.of(RecordKeyColumn.STORED),
                            Optional.of(typesByKey.keySet().stream()
                                    .map(Slice::toStringUtf8)
                                    .toList()),
                            page -> IntStream.range(0, page.getPositionCount())
                                    .mapToObj(position -> typesByKey.get(VARCHAR.getSlice(page.getBlock(0), position)))
                                    .toArray(ChangeType[]::new));
        }
    }
}
