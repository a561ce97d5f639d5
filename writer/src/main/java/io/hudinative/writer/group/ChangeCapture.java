/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Murmur3Hash128;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.log.LogWriter;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.avro.RecordEncoder;
import io.hudinative.writer.file.RowLayout;
import io.trino.spi.Page;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Writes the change data capture file that belongs to a rewritten base file, in a table that asks for those. Hudi works
 * out the changes of a log or of a new file group from the files themselves.
 */
final class ChangeCapture {
    private static final int BLOCK_BYTES = 16 << 20;

    private final WriteTask task;
    private final boolean withBefore;
    private final boolean withAfter;
    private final Schema image;
    private final List<Slice> records = new ArrayList<>();
    private long bytes;

    private ChangeCapture(WriteTask task) {
        this.task = task;
        String mode = task.plan()
                .properties()
                .get("hoodie.table.cdc.supplemental.logging.mode")
                .orElse("data_before_after")
                .toLowerCase(ENGLISH);
        this.withBefore = mode.contains("before");
        this.withAfter = mode.contains("after");
        Schema file = task.layout().avro();
        this.image = Schema.createRecord(
                file.getName(),
                null,
                file.getNamespace(),
                false,
                file.getFields().stream()
                        .skip(MetaColumns.STANDARD.size())
                        .map(field -> new Schema.Field(field, field.schema()))
                        .toList());
    }

    /** Returns the file with its change file, if it needs one. */
    static WrittenFile addTo(WriteTask task, WrittenFile file) {
        Optional<FileSlice> before = task.slice(file.group());
        if (before.isEmpty()
                || file.parsedName().log()
                || !task.plan().properties().flag("hoodie.table.cdc.enabled").orElse(false)) {
            return file;
        }
        FileSlice after =
                FileSlice.ofBase(file.partition(), new BaseFile(file.name(), file.length(), 0, Optional.empty()));
        FileName base = file.parsedName();
        String name = new FileName(base.fileId(), base.instant(), true, 1, base.token()).format("") + ".cdc";
        long length = task.files()
                .writeMarked(
                        StoredFile.join(file.partition(), name),
                        out -> new ChangeCapture(task).write(before.get(), after, out));
        return new WrittenFile(
                file.partition(),
                file.name(),
                file.length(),
                file.slice(),
                file.counts(),
                file.ranges(),
                Map.of(name, length));
    }

    private void write(FileSlice before, FileSlice after, OutputStream out) {
        LogWriter log = new LogWriter(out, task.plan().time(), schema());
        Slice time = utf8Slice(task.plan().time().text());
        Multiset<List<Slice>> carried = HashMultiset.create();
        Map<Slice, Deque<Slice>> written = new LinkedHashMap<>();
        boolean partly = task.plan().upsertsPartly();
        Multiset<List<Slice>> stored = HashMultiset.create();
        if (partly) {
            forEachRow(before, (rows, position) -> stored.add(identity(rows, position)));
        }
        forEachRow(after, (rows, position) -> {
            if (RowLayout.meta(rows, RowLayout.TIME, position).equals(time)
                    || (partly && !stored.remove(identity(rows, position)))) {
                written.computeIfAbsent(
                                RowLayout.meta(rows, RowLayout.KEY, position).copy(), _ -> new ArrayDeque<>(1))
                        .add(image(rows, position, withAfter));
            } else {
                carried.add(identity(rows, position));
            }
        });
        forEachRow(before, (rows, position) -> {
            if (!carried.remove(identity(rows, position))) {
                Slice key = RowLayout.meta(rows, RowLayout.KEY, position);
                Optional<Slice> successor =
                        Optional.ofNullable(written.get(key)).map(Deque::poll);
                add(
                        log,
                        successor.isPresent() ? "u" : "d",
                        key,
                        Optional.of(image(rows, position, withBefore)),
                        successor);
            }
        });
        written.forEach((key, rows) -> rows.forEach(row -> add(log, "i", key, Optional.empty(), Optional.of(row))));
        flush(log);
    }

    private void forEachRow(FileSlice slice, ObjIntConsumer<Page> action) {
        task.read(slice, task.layout().columns(), source -> {
            Page rows = source.getPage();
            IntStream.range(0, rows.getPositionCount()).forEach(position -> action.accept(rows, position));
        });
    }

    /** A stored row that wins against a partial update keeps its sequence number, but can gain values. */
    private List<Slice> identity(Page rows, int position) {
        return List.of(
                RowLayout.meta(rows, RowLayout.KEY, position).copy(),
                RowLayout.meta(rows, RowLayout.SEQUENCE, position).copy(),
                task.plan().upsertsPartly() ? Murmur3Hash128.hash(image(rows, position, true)) : EMPTY_SLICE);
    }

    private Slice image(Page rows, int position, boolean wanted) {
        DynamicSliceOutput out = new DynamicSliceOutput(64);
        Encoder avro = EncoderFactory.get().directBinaryEncoder(out, null);
        try {
            for (Schema.Field field : wanted ? image.getFields() : List.<Schema.Field>of()) {
                HudiType type = task.layout().fileType().child(MetaColumns.STANDARD.size() + field.pos());
                RecordEncoder.encode(field.schema(), type, rows.getBlock(RowLayout.DATA + field.pos()), position, avro);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.slice();
    }

    private Schema schema() {
        SchemaBuilder.FieldAssembler<Schema> fields = SchemaBuilder.record("CDC")
                .namespace(image.getNamespace())
                .fields()
                .optionalString("op")
                .optionalString(withAfter ? "ts_ms" : "record_key");
        if (withBefore) {
            fields.name("before").type().optional().type(image);
        }
        if (withAfter) {
            fields.name("after").type().optional().type(image);
        }
        return fields.endRecord();
    }

    private void add(LogWriter log, String operation, Slice key, Optional<Slice> before, Optional<Slice> after) {
        DynamicSliceOutput record = new DynamicSliceOutput(128);
        Encoder avro = EncoderFactory.get().directBinaryEncoder(record, null);
        try {
            avro.writeIndex(1);
            avro.writeString(operation);
            avro.writeIndex(1);
            avro.writeString(withAfter ? task.plan().time().text() : key.toStringUtf8());
            for (Optional<Slice> row : List.of(before, after).subList(0, withAfter ? 2 : withBefore ? 1 : 0)) {
                avro.writeIndex(row.isPresent() ? 1 : 0);
                row.ifPresent(record::writeBytes);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        records.add(record.slice());
        bytes += record.size();
        if (bytes > BLOCK_BYTES) {
            flush(log);
        }
    }

    private void flush(LogWriter log) {
        try {
            log.writeChanges(records);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        records.clear();
        bytes = 0;
    }
}
