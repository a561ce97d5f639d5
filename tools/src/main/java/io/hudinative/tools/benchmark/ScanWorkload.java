/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * One scan, beside the bundled connector's of the same base files.
 *
 * @param variant the table to scan, given the benchmark's own
 */
record ScanWorkload(String name, Scan scan, String tableDescription, UnaryOperator<BenchmarkTable> variant)
        implements Workload {
    static final ScanWorkload NO_POSITIONS = ofVariant("logs without positions", "no_positions", "positions=false");

    static ScanWorkload of(String name, Scan scan) {
        return new ScanWorkload(name, scan, "", table -> table);
    }

    /** Returns a scan of a variant of the table, which has a fifth of the rows. */
    static ScanWorkload ofVariant(String description, String label, String change) {
        return new ScanWorkload(
                "variants", Scan.NARROW, description, table -> BenchmarkTable.variant(table.rows() / 5, label, change));
    }

    @Override
    public String description() {
        return scan.description() + (tableDescription.isEmpty() ? "" : ", " + tableDescription);
    }

    @Override
    public int defaultRounds() {
        return 21;
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(variant.apply(table));
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException {
        return contenders(arena, Arena.Catalogs.LOCAL, scan, variant.apply(table));
    }

    /** Returns the bundled connector, followed by this connector with cold caches and with warm ones. */
    static List<Contender> contenders(Arena arena, Arena.Catalogs catalogs, Scan scan, BenchmarkTable table)
            throws IOException, SQLException {
        String sql = scan.on(table.sqlName());
        Rows merged = scan.sparksAnswer(arena, table);
        // The two readers of base files check each other.
        Rows unmerged = Rows.query(arena.connectNative("read_optimized = true"), sql);
        return List.of(
                new JdbcContender("bundled, unmerged", arena.connect(catalogs.bundled()), _ -> sql, _ -> unmerged),
                new JdbcContender(
                        "native, merged, cold",
                        arena.connect(catalogs.cold()),
                        List.of(Arena.FLUSH_CACHES),
                        _ -> sql,
                        _ -> merged),
                new JdbcContender("native, merged, warm", arena.connect(catalogs.warm()), _ -> sql, _ -> merged));
    }
}
