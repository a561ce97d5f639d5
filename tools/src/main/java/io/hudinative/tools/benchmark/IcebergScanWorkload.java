/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.collect.ImmutableList;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Times a scan, also after a restart, beside the same scan of an Iceberg copy. */
record IcebergScanWorkload(ScanWorkload scan) implements Workload {
    @Override
    public String name() {
        return "iceberg";
    }

    @Override
    public String description() {
        return scan.description();
    }

    @Override
    public int defaultRounds() {
        return scan.defaultRounds();
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return scan.tables(table);
    }

    @Override
    public boolean needsIceberg() {
        return true;
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable benchmarkTable) throws IOException, SQLException {
        BenchmarkTable table = tables(benchmarkTable).getFirst();
        Rows merged = scan.scan().sparksAnswer(arena, table);
        return ImmutableList.<Contender>builder()
                .addAll(scan.contenders(arena, benchmarkTable))
                .add(new JdbcContender(
                        "native, facts on disk",
                        arena.connect(Arena.RESTARTED),
                        List.of(Arena.RESTART),
                        _ -> scan.scan().on(table.sqlName()),
                        _ -> merged))
                .add(new JdbcContender(
                        "Iceberg",
                        IcebergCopy.connect(arena, table),
                        _ -> scan.scan().on(table.sqlName()),
                        _ -> merged))
                .build();
    }
}
