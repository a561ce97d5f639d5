/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.sink;

import static io.airlift.slice.Slices.wrappedBuffer;

import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.writer.group.Change;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.KeyRun;
import io.hudinative.writer.spool.PageBytes;
import io.trino.spi.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * What a task hands to the coordinator.
 *
 * @param deferred the changes to file groups that another task had claimed
 */
public record TaskResult(List<WrittenFile> files, List<KeyRun> runs, List<Deferred> deferred) {
    /** @param lengths of the pages, which lie one after the other in the file */
    public record Deferred(RecordIndex.FileGroup group, StoredFile file, List<Integer> lengths) {
        static Deferred store(WriteTask task, RecordIndex.FileGroup group, Iterable<Page> changes) {
            PageBytes codec = new PageBytes(Change.types(task.layout()));
            List<Integer> lengths = new ArrayList<>();
            StoredFile file = task.files().writeWorkFile("changes", out -> {
                for (Page page : changes) {
                    Slice bytes = codec.encode(page);
                    bytes.getBytes(0, out, bytes.length());
                    lengths.add(bytes.length());
                }
            });
            return new Deferred(group, file, lengths);
        }

        public void forEachPage(WriteTask task, Consumer<Page> action) {
            PageBytes codec = new PageBytes(Change.types(task.layout()));
            long position = 0;
            for (int length : lengths) {
                action.accept(codec.decode(task.context().table().storage().read(file, position, length)));
                position += length;
            }
        }
    }

    public Slice encode() {
        return wrappedBuffer(Json.write(this));
    }

    public static TaskResult decode(Slice fragment) {
        return Json.parse(fragment, TaskResult.class);
    }
}
