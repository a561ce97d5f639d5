/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import com.google.common.collect.SetMultimap;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.format.type.ColumnReference;
import java.util.List;
import java.util.Map;

/**
 * What a write commits.
 *
 * @param operation as Hudi names it, such as {@code UPSERT}
 * @param replaced the file ids, by partition, of the file groups that leave the table
 * @param statistics the columns whose ranges the files have
 * @param indexes has the entries of the record index and the secondary indexes. The commit adds those of the others
 */
public record Changes(
        String operation,
        CommitSchema schema,
        Map<String, String> extraMetadata,
        List<WrittenFile> files,
        SetMultimap<String, String> replaced,
        List<ColumnReference> statistics,
        IndexUpdate indexes) {}
