/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import io.hudinative.commit.file.WrittenFile;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.writer.file.BaseFileWriter;
import io.trino.spi.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Writes rows to new file groups, and begins another whenever the file is full or the partition changes. */
public final class NewGroups implements AutoCloseable {
    private final WriteTask task;
    private final List<WrittenFile> written = new ArrayList<>();
    private BaseFileWriter open;

    public NewGroups(WriteTask task) {
        this.task = task;
    }

    /** @param rows stored rows, with their commit times */
    public void write(String partition, Page rows) {
        if (rows.getPositionCount() == 0) {
            return;
        }
        if (open != null
                && (!open.group().partition().equals(partition)
                        || open.size() >= task.plan().largestFileBytes())) {
            endFile();
        }
        if (open == null) {
            open = new BaseFileWriter(task.files(), newGroup(partition), true);
        }
        open.write(rows);
        GroupWriter.noteAdded(task, rows, open.group());
    }

    public static RecordIndex.FileGroup newGroup(String partition) {
        return new RecordIndex.FileGroup(partition, UUID.randomUUID() + "-0");
    }

    /** Ends the open file, and returns all files so far. */
    public List<WrittenFile> finish() {
        endFile();
        return List.copyOf(written);
    }

    private void endFile() {
        if (open != null) {
            written.add(open.finish(List.of(), open.rows(), 0, 0));
            open = null;
        }
    }

    @Override
    public void close() {
        if (open != null) {
            open.close();
        }
    }
}
