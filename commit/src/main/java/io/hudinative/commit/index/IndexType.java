/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static java.util.Locale.ENGLISH;

import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.metadata.properties.TableProperties;
import java.util.Map;

/**
 * The table's {@code hoodie.index.type}, which tells Spark how to find the file group of a key.
 *
 * <p>With a record index, a key that a log has deleted can come back in another file group, and then stands in two base
 * files. Without the index, Spark looks for keys in base files, and on some tables it would write an upsert to both
 * groups. When such a table loses its record index, it gets a type that Spark rejects. The table stays <i>closed</i> to
 * Spark's writes until the index is back, or until a compaction has taken the deleted keys out of the base files.
 */
public record IndexType(TableProperties properties) {
    public static final String KEY = "hoodie.index.type";
    public static final String RECORD_INDEX = "RECORD_INDEX";
    public static final String GLOBAL_SIMPLE = "GLOBAL_SIMPLE";

    /** Says whether a key is unique in the whole table, where only the options of the table's jobs would tell. */
    public static final String GLOBAL_KEYS = "trino.global-keys";

    /** The third value of {@link #GLOBAL_KEYS}, besides true and false. */
    public static final String UNKNOWN = "unknown";

    // Spark quotes the value in its error, so the value says what to do.
    private static final String CLOSED = "CLOSED_UNTIL_TRINO_RUNS_COMPACT";

    public boolean usesRecordIndex() {
        return name().contains("RECORD");
    }

    /** Whether the table's writers look for a key in all partitions, or may do so. */
    public boolean global() {
        return scopeUnknown() || properties.flag(GLOBAL_KEYS).orElse(false) || namesGlobalIndex();
    }

    /** Whether it is unknown if the same key in two partitions names one row or two. */
    public boolean scopeUnknown() {
        return properties.get(GLOBAL_KEYS).filter(UNKNOWN::equalsIgnoreCase).isPresent();
    }

    private boolean namesGlobalIndex() {
        return name().startsWith("GLOBAL_") || name().equals(RECORD_INDEX) || closed();
    }

    public boolean closed() {
        return name().equals(CLOSED);
    }

    /** Changes the type as the record index comes or goes. Keys stay unique across partitions either way. */
    static void followRecordIndex(Map<String, String> values, boolean present) {
        IndexType type = new IndexType(new TableProperties(values));
        if (present && (type.usesRecordIndex() || type.closed() || type.name().equals(GLOBAL_SIMPLE))) {
            values.put(KEY, RECORD_INDEX);
        } else if (!present && type.usesRecordIndex()) {
            values.put(KEY, type.trustsBaseFiles() ? CLOSED : GLOBAL_SIMPLE);
        }
    }

    /** Closes the table before a rollback, which may undo the compaction that once opened it. */
    public static void closeBeforeRollback(LockedTable table) {
        IndexType type = new IndexType(table.properties());
        if (type.name().equals(GLOBAL_SIMPLE) && type.trustsBaseFiles()) {
            PropertiesFile.update(table, values -> values.put(KEY, CLOSED));
        }
    }

    /** Lets Spark write again. The caller has compacted every log that the table had when it was closed. */
    public static void reopen(LockedTable table) {
        PropertiesFile.update(table, values -> values.replace(KEY, CLOSED, GLOBAL_SIMPLE));
    }

    /**
     * Whether Spark takes a key that it finds in a base file to be live. It checks the key against the logs only if rows
     * can move between partitions or have an ordering.
     */
    private boolean trustsBaseFiles() {
        boolean movesRows = !properties.list("hoodie.table.partition.fields").isEmpty()
                && properties.flag("hoodie.simple.index.update.partition.path").orElse(true);
        boolean ordersRows = properties.get("hoodie.record.merge.mode").stream()
                .anyMatch(mode -> !mode.equalsIgnoreCase("COMMIT_TIME_ORDERING"));
        return properties.mergeOnRead() && !movesRows && !ordersRows;
    }

    private String name() {
        return properties.get(KEY).orElse("").toUpperCase(ENGLISH);
    }
}
