/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.table;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.collect.Maps;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A copy of the options in hoodie.properties. Before Hudi 1.1, Spark's {@code CREATE TABLE ... LOCATION} writes that file
 * anew with only the properties that Hudi itself records. The table then names no lock, so Trino stops writing to it, and
 * {@code enable_writes} puts the options back from this copy. Without {@code trino.global-keys}, for example, a later
 * upsert could repeat a key in another partition.
 */
public record SavedOptions(int version, Map<String, String> options) {
    private static final String PATH = ".hoodie/.trino/options.json";
    private static final int VERSION = 1;

    // Hudi removes some of its own properties on purpose, when it drops an index or upgrades the table, so those must
    // not come back. Neither must a staged value, which belongs to one pending write.
    private static final Pattern NOT_SAVED = Pattern.compile(
            "(hoodie\\.(table|timeline|bootstrap|record\\.merge|compaction\\.(payload|record))|trino\\.staged)\\..*");

    /**
     * Only Hudi 1.1 and later can open a table of version 9, so such a table needs no copy. One that it has from before its
     * upgrade is kept current, or old values could return.
     */
    static void save(LockedTable table, Map<String, String> values) {
        if (values.containsKey(LockKeys.PROVIDER)
                && (new TableProperties(values).version() < 9
                        || table.table().storage().readCurrent(PATH).isPresent())) {
            Map<String, String> options =
                    Maps.filterKeys(values, key -> !NOT_SAVED.matcher(key).matches());
            table.files().replace(PATH, Json.write(new SavedOptions(VERSION, options)));
        }
    }

    /** Returns the values of hoodie.properties, together with the saved options if Spark has removed those. */
    public static Map<String, String> restore(TableAccess table, Map<String, String> values) {
        Map<String, String> restored = new HashMap<>(values);
        if (!values.containsKey(LockKeys.PROVIDER)) {
            table.storage()
                    .readCurrent(PATH)
                    .map(json -> table.parse(PATH, () -> {
                        SavedOptions saved = Json.parse(json, SavedOptions.class);
                        checkFormat(saved.version() == VERSION, "it has a version that this release does not know");
                        return saved.options();
                    }))
                    .ifPresent(options -> options.forEach(restored::putIfAbsent));
        }
        return restored;
    }
}
