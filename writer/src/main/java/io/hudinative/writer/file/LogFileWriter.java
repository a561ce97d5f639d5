/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.file;

import com.google.common.primitives.Ints;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.timeline.PlannedGroups;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.log.LogWriter;
import io.hudinative.format.log.RecordPositions;
import io.hudinative.format.storage.FileName;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.avro.RecordEncoder;
import io.trino.spi.Page;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.roaringbitmap.RoaringBitmap;

/** Writes one log. */
public final class LogFileWriter extends DataFile {
    private final LogWriter blocks;
    private final FileSlice slice;
    private final String fileId;
    private long inserts;
    private long deletes;

    public LogFileWriter(TaskFiles files, FileSlice slice, PlannedGroups planned) {
        this(files, slice, files.newNames().log(slice, planned));
    }

    /** Writes a log that begins a file group. */
    public LogFileWriter(TaskFiles files, RecordIndex.FileGroup group) {
        this(files, FileSlice.empty(group.partition()), files.newNames().firstLog(group.fileId()));
    }

    private LogFileWriter(TaskFiles files, FileSlice slice, FileName name) {
        super(
                files,
                slice.partition(),
                name.format(""),
                files.plan().properties().hasCompletionTimes() ? WorkFiles.Marker.CREATE : WorkFiles.Marker.APPEND);
        this.slice = slice;
        this.fileId = name.fileId();
        this.blocks = new LogWriter(out, files.plan().time(), layout.avro());
    }

    /** Writes a block of records whose keys the group does not have. */
    public void writeInserts(Page rows) {
        inserts += rows.getPositionCount();
        writeRecords(rows, Optional.empty());
    }

    /**
     * Writes a block of records.
     *
     * @param baseRows the rows of the base file that they replace, if those are known. The records must be in that order
     */
    public void writeRecords(Page rows, Optional<RoaringBitmap> baseRows) {
        // Hudi gives a log's record its file group's id in place of a file name.
        Page page = record(rows, fileId);
        DynamicSliceOutput bytes = new DynamicSliceOutput(Ints.saturatedCast(page.getSizeInBytes()));
        Encoder avro = EncoderFactory.get().directBinaryEncoder(bytes, null);
        int[] ends = new int[page.getPositionCount() + 1];
        guard(() -> {
            for (int position = 0; position < page.getPositionCount(); position++) {
                for (Schema.Field field : layout.avro().getFields()) {
                    RecordEncoder.encode(
                            field.schema(),
                            layout.fileType().child(field.pos()),
                            page.getBlock(field.pos()),
                            position,
                            avro);
                }
                ends[position + 1] = bytes.size();
            }
            Slice all = bytes.slice();
            blocks.writeRecords(
                    IntStream.range(0, page.getPositionCount())
                            .mapToObj(row -> all.slice(ends[row], ends[row + 1] - ends[row]))
                            .toList(),
                    positions(baseRows));
        });
    }

    public void writeDeletes(List<Slice> keys, Optional<RoaringBitmap> baseRows) {
        deletes += keys.size();
        guard(() -> blocks.writeDeletes(partition, keys, positions(baseRows)));
    }

    public WrittenFile finish() {
        return finish(slice.fileNames(), new WrittenFile.Counts(rows(), inserts, rows() - inserts, deletes));
    }

    /** Hudi 1.0.0, which writes table version 8, fails on the header that names the base file of the positions. */
    private Optional<RecordPositions> positions(Optional<RoaringBitmap> baseRows) {
        return baseRows.filter(_ -> files.plan().properties().version() >= 9)
                .map(rows -> RecordPositions.of(slice.firstInstant(), rows));
    }
}
