/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.server;

/** The connectors of Trino's own that this one is compared with. */
public final class BundledPlugins {
    public static final Plugin HUDI = Plugin.bundled("trino-hudi", "io.trino.plugin.hudi.HudiPlugin");
    public static final Plugin HIVE = Plugin.bundled("trino-hive", "io.trino.plugin.hive.HivePlugin");

    public static final Plugin ICEBERG = Plugin.bundled("trino-iceberg", "io.trino.plugin.iceberg.IcebergPlugin");

    private BundledPlugins() {}
}
