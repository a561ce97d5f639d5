/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A scan from an object store, each of whose requests takes a while. */
final class S3Workload implements Workload {
    private static final BundledConnector BUNDLED = new BundledConnector("s3-metastore", "s3://west/");

    private SlowStore store;

    @Override
    public String name() {
        return "s3";
    }

    @Override
    public String description() {
        return "%s, on S3 with %d ms added to each request"
                .formatted(Scan.NARROW.description(), SlowStore.LATENCY.toMillis());
    }

    @Override
    public int defaultRounds() {
        return 11;
    }

    @Override
    public void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {
        store = SlowStore.start("s3", launcher, services);
        Map<String, String> storage =
                Maps.filterKeys(store.regions().westAlone().entries(), key -> !key.startsWith("hudi."));
        launcher.withCatalog(store.catalogs().bundled(), new PropertiesFile(storage).with(BUNDLED.catalog()));
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        BUNDLED.register(table);
        return ScanWorkload.contenders(arena, store.catalogs(), Scan.NARROW, table);
    }
}
