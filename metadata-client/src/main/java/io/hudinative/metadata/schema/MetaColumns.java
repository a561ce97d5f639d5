/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import java.util.List;

/** The columns that Hudi adds to every row. */
public final class MetaColumns {
    public static final String COMMIT_TIME = "_hoodie_commit_time";
    public static final String SEQUENCE_NUMBER = "_hoodie_commit_seqno";
    public static final String RECORD_KEY = "_hoodie_record_key";
    public static final String PARTITION_PATH = "_hoodie_partition_path";
    public static final String FILE_NAME = "_hoodie_file_name";
    public static final String OPERATION = "_hoodie_operation";
    /** The five meta columns that every table has. {@link #OPERATION} follows them in Flink's changelog tables. */
    public static final List<String> STANDARD =
            List.of(COMMIT_TIME, SEQUENCE_NUMBER, RECORD_KEY, PARTITION_PATH, FILE_NAME);

    private MetaColumns() {}

    public static boolean contains(String column) {
        return STANDARD.contains(column) || column.equals(OPERATION);
    }
}
