/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Reads the options with which Flink's catalog created a table. They hold settings, such as the bucket count, that
 * hoodie.properties lacks.
 */
public final class FlinkOptions {
    private static final CacheType<HashCode, Map<String, String>> OPTIONS =
            new CacheType<>("flinkOptions", (_, options) -> 300L * options.size());
    private static final String PATH = ".hoodie/.aux/table_option.properties";

    private FlinkOptions() {}

    public static Map<String, String> of(Snapshot snapshot) {
        TableAccess table = snapshot.table();
        Supplier<Map<String, String>> read = () -> table.parse(
                PATH,
                () -> TableProperties.parseEntries(
                        table.storage().readCurrent(PATH).orElse(EMPTY_SLICE)));
        return table.cache(OPTIONS)
                .get(snapshot.origin(), () -> StorageErrors.whenReadable(read).orElse(Map.of()));
    }
}
