/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.table;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.StagedProperties;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;

/** Writes hoodie.properties. */
public final class PropertiesFile {
    private static final String BACKUP = TableProperties.PATH + ".backup";

    private PropertiesFile() {}

    public static byte[] ofNewTable(Map<String, String> values) {
        return content("#Hudi table\n", values);
    }

    /** Changes the properties. Where a store cannot replace a file in one step, readers use the backup meanwhile. */
    public static void update(LockedTable table, Consumer<Map<String, String>> change) {
        table.changed();
        StagedProperties staged = new StagedProperties(table.access(), table.properties());
        Map<String, String> before = staged.stored().values();
        Map<String, String> after = staged.isEmpty() ? new HashMap<>(before) : staged.settled(table.timeline());
        change.accept(after);
        if (after.equals(before)) {
            return;
        }
        // Hudi's opening comments show the time zone of the table's writer, which they must go on doing.
        String comments = table.table()
                .storage()
                .readCurrent(TableProperties.PATH)
                .orElse(EMPTY_SLICE)
                .toString(ISO_8859_1)
                .lines()
                .takeWhile(line -> line.startsWith("#"))
                .collect(joining("\n", "", "\n"));
        table.lock().check();
        SavedOptions.save(table, after);
        table.files().replace(BACKUP, content(comments, before));
        table.files().replace(TableProperties.PATH, content(comments, after));
        table.files().delete(BACKUP);
    }

    /** Records a change that takes effect if the pending write commits. {@link #settle} then shows it to other engines. */
    public static void stage(LockedTable table, InstantTime write, Consumer<Map<String, String>> change) {
        update(table, values -> StagedProperties.stage(values, write, change));
    }

    /** Moves the staged values of completed writes to their own keys, and drops those of failed ones, as any update does. */
    public static void settle(LockedTable table) {
        if (!new StagedProperties(table.access(), table.properties()).isEmpty()) {
            update(table, _ -> {});
        }
    }

    /** Deletes the properties, after which no engine sees a table. */
    public static void delete(WritableStorage files) {
        files.delete(BACKUP);
        files.delete(TableProperties.PATH);
    }

    private static byte[] content(String comments, Map<String, String> values) {
        Properties properties = new Properties();
        properties.putAll(values);
        properties.put("hoodie.table.checksum", new TableProperties(values).checksum());
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        try {
            properties.store(stored, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return stored.toString(ISO_8859_1)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(joining("\n", comments, "\n"))
                .getBytes(ISO_8859_1);
    }
}
