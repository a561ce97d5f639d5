/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import io.hudinative.connector.access.AccessPolicy;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.metastore.Partitions;
import io.trino.spi.block.Block;
import io.trino.spi.security.AccessDeniedException;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.List;

/**
 * The hidden columns, such as {@code "$path"}. They describe a row's file slice, which is a base file with the log
 * files that update it.
 */
public enum HiddenColumn {
    PATH,
    FILE_SIZE,
    FILE_MODIFIED_TIME,
    PARTITION,
    /**
     * Stands in for a column that the {@link AccessPolicy} withholds. Nothing is pruned, counted or ranked by a hidden
     * column, so the only way to the values is to read the column, and that is denied.
     */
    WITHHELD,
    /**
     * Exists only for {@code ANALYZE}. It is null but in one row of each slice, which has what the worker found out.
     */
    FINDINGS,
    /** Says which stored row an UPDATE, DELETE or MERGE changes. {@link RowIds} has its fields. */
    ROW_ID,
    /** As {@link #ROW_ID}, in a table whose keys are known to be unique, so that no sequence number has to be read. */
    UNIQUE_ROW_ID;

    public static final List<HiddenColumn> OF_EVERY_TABLE = List.of(PATH, FILE_SIZE, FILE_MODIFIED_TIME, PARTITION);

    public String columnName() {
        return "$" + name().toLowerCase(ENGLISH);
    }

    public Type type() {
        return switch (this) {
            case PATH, PARTITION, WITHHELD -> VARCHAR;
            case FINDINGS -> VARBINARY;
            case ROW_ID, UNIQUE_ROW_ID -> RowIds.TYPE;
            case FILE_SIZE -> BIGINT;
            case FILE_MODIFIED_TIME -> TIMESTAMP_TZ_MILLIS;
        };
    }

    /** Returns the value that all rows of the slice have, as a block of one position. */
    public Block value(TableStorage storage, TableDefinition table, FileSlice slice) {
        StoredFile file = slice.firstFile();
        return TypeUtils.writeNativeValue(
                type(),
                switch (this) {
                    case PATH ->
                        utf8Slice(storage.location().appendPath(file.path()).toString());
                    case FILE_SIZE -> onStorage(storage, file).length();
                    case FILE_MODIFIED_TIME ->
                        DateTimeEncoding.packDateTimeWithZone(
                                onStorage(storage, file).modifiedMillis(), TimeZoneKey.UTC_KEY);
                    case PARTITION -> utf8Slice(partitionName(table, slice.partition()));
                    case FINDINGS, ROW_ID, UNIQUE_ROW_ID -> null;
                    case WITHHELD ->
                        throw new AccessDeniedException(
                                "Cannot select from the columns %s: they repeat the values of key and partition columns, which access rules may hide. Select those columns, or set hudi.allow-repeating-columns=true"
                                        .formatted(AccessPolicy.REPEATING_COLUMNS));
                });
    }

    /** Asks storage about the file, because Hudi's metadata has no modification time and can have a wrong length. */
    private static StoredFile onStorage(TableStorage storage, StoredFile file) {
        return storage.stat(file.path())
                .orElseThrow(() -> StorageErrors.missing(storage.location(), file.path(), null));
    }

    /**
     * Names a partition as Hive does, such as {@code city=oslo}, even where the table's folder is just {@code oslo}.
     */
    private static String partitionName(TableDefinition table, String path) {
        return table.partitioning().values(path).stream()
                .map(value -> value.column() + "="
                        + Partitions.escapePathName(value.text().orElse("")))
                .collect(joining("/"));
    }
}
