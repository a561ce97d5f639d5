/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.page.Blocks;
import io.hudinative.writer.file.RowLayout;
import io.trino.spi.block.VariableWidthBlock;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Protects the rows that Hudi 0.x shows on a table of version 6. Where a key's changes arrived out of order, Hudi 0.x picks
 * another version than Hudi 1.2 and this connector do. For example, after a delete with the ordering value 3 of a row with the
 * value 5, Hudi 0.x shows no row and we show the row. A base file of ours would bring that row back for the table's own jobs.
 */
public record OldReaders(WriteTask task) {
    /** Returns the task as it reads under Hudi 0.x's rules, if those are others than ours. */
    Optional<WriteTask> reading() {
        return task.plan().definition().inOldReaders(task.plan().properties()).map(task::readingAs);
    }

    /** Whether a new base file of the slice would leave the rows of the table's other writers as they are. */
    public boolean allowRewrite(FileSlice slice) {
        return agreeOn(slice, new KeyTable(0));
    }

    public void checkRewrite(FileSlice slice) {
        checkRewrite(slice, new KeyTable(0));
    }

    /** @param changed the keys whose rows the statement decides anyway */
    void checkRewrite(FileSlice slice, KeyTable changed) {
        if (!agreeOn(slice, changed)) {
            throw task.context()
                    .unsupported(
                            "changes out of order in the logs of file group %s, which Hudi 0.x merges into other rows than Hudi 1.2 and Trino do. Have the table's own job compact it first, or run enable_writes(sole_writer => true) to keep the rows that Trino shows"
                                    .formatted(slice.fileId()));
        }
    }

    private boolean agreeOn(FileSlice slice, KeyTable changed) {
        return slice.logs().isEmpty()
                || task.plan().options().soleWriter()
                || reading().stream().allMatch(old -> versions(old, slice, changed) == versions(task, slice, changed));
    }

    /** Returns a checksum of which version each key has. It does not depend on the order of the rows. */
    private static long versions(WriteTask reader, FileSlice slice, KeyTable changed) {
        AtomicLong sum = new AtomicLong();
        reader.read(slice, reader.layout().columns().subList(RowLayout.SEQUENCE, RowLayout.KEY + 1), page -> {
            long[] sequences = Blocks.hashes(VARCHAR, Blocks.flatText(page.getBlock(0)));
            VariableWidthBlock keys = Blocks.flatText(page.getBlock(1));
            long[] hashes = Blocks.hashes(VARCHAR, keys);
            for (int position = 0; position < hashes.length; position++) {
                if (changed.find(keys, position) == KeyTable.ABSENT) {
                    sum.addAndGet(HashCommon.mix(hashes[position] ^ HashCommon.mix(sequences[position])));
                }
            }
        });
        return sum.get();
    }
}
