/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.io.Closer;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.region.S3Regions;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.time.Duration;

/** The lake on an object store whose every request takes a while, as a cold catalog and a warm one. */
record SlowStore(Arena.Catalogs catalogs, S3Regions regions) {
    static final Duration LATENCY = Duration.ofMillis(20);

    /** @param name tells its catalogs from other workloads' */
    static SlowStore start(String name, ServerLauncher launcher, Closer services)
            throws IOException, InterruptedException {
        S3Regions regions = services.register(new S3Regions(BenchmarkTable.LAKE, BenchmarkTable.LAKE));
        regions.west().link().setDelay(LATENCY);
        Arena.Catalogs catalogs = new Arena.Catalogs(name + "_bundled", name + "_cold", name + "_warm");
        launcher.withCatalog(catalogs.cold(), regions.westAlone()).withCatalog(catalogs.warm(), regions.westAlone());
        return new SlowStore(catalogs, regions);
    }

    NetworkLink link() {
        return regions.west().link();
    }
}
