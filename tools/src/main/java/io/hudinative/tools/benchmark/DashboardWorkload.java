/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.hudinative.tools.project.Folders;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Many clients refresh a dashboard, while the table's later commits land one by one. */
record DashboardWorkload() implements Workload {
    private static final String SCHEMA = "dashboard";
    private static final List<String> TILES = List.of(
            "SELECT status, count(*), sum(fare) FROM %s WHERE city = 'city_00' GROUP BY status",
            "SELECT city, count(*), sum(tip) FROM %s WHERE city < 'city_04' AND day >= DATE '2024-12-01' GROUP BY city",
            "SELECT uuid, fare FROM %s WHERE city = 'city_01' ORDER BY fare DESC, uuid LIMIT 10",
            "SELECT count(*), max(fare) FROM %s WHERE ts BETWEEN 1700000001000 AND 1700000009000");

    @Override
    public String name() {
        return "dashboard";
    }

    @Override
    public String description() {
        return "%d clients run %d queries each, while 3 commits land".formatted(Clients.COUNT, TILES.size());
    }

    @Override
    public int defaultRounds() {
        return 5;
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable original) throws IOException, SQLException {
        BenchmarkTable table = original.in(SCHEMA);
        Folders.deleteIfExists(table.folder());
        Folders.link(original.folder(), table.folder());
        BundledConnector.LOCAL.register(table);
        List<Path> commits;
        try (Stream<Path> files = Files.list(original.folder().resolve(".hoodie/timeline"))) {
            commits = files.filter(file -> file.toString().endsWith(".deltacommit"))
                    .sorted()
                    .toList();
        }
        Connection merged = arena.connectNative();
        Connection readOptimized = arena.connectNative("read_optimized = true");
        ListMultimap<String, Rows> mergedAnswers = ArrayListMultimap.create();
        ListMultimap<String, Rows> unmergedAnswers = ArrayListMultimap.create();
        for (String tile : TILES) {
            unmergedAnswers.put(tile, Rows.query(readOptimized, tile.formatted(original.sqlName())));
            for (Path commit : commits) {
                String instant = commit.getFileName().toString().replaceFirst("_.*", "");
                mergedAnswers.put(
                        tile,
                        Rows.query(
                                merged,
                                tile.formatted("%s FOR VERSION AS OF '%s'".formatted(original.sqlName(), instant))));
            }
        }
        List<Path> later = commits.subList(1, commits.size());
        return List.of(
                new Refresh(
                        "bundled, unmerged",
                        Clients.connect(arena, Arena.Catalogs.LOCAL.bundled()),
                        table,
                        later,
                        unmergedAnswers),
                new Refresh(
                        "native, merged",
                        Clients.connect(arena, Arena.Catalogs.LOCAL.warm()),
                        table,
                        later,
                        mergedAnswers));
    }

    /** A contender that refreshes the dashboard. It returns the answers that match no snapshot of the table. */
    private record Refresh(
            String name, Clients clients, BenchmarkTable table, List<Path> commits, ListMultimap<String, Rows> answers)
            implements Contender {
        @Override
        public void prepare() {
            commits.forEach(commit -> place(commit).toFile().delete());
        }

        @Override
        public Rows run(int round) throws SQLException {
            AtomicInteger finished = new AtomicInteger();
            return clients.runAll((client, connection) -> {
                List<List<String>> wrong = new ArrayList<>();
                for (int step = 0; step < TILES.size(); step++) {
                    String tile = TILES.get((client + step) % TILES.size());
                    Rows rows = Rows.query(connection, tile.formatted(table.sqlName()));
                    if (answers.get(tile).stream().noneMatch(rows::matches)) {
                        wrong.add(List.of(tile, rows.values().toString()));
                    }
                    int count = finished.incrementAndGet();
                    if (count % Clients.COUNT == 0 && count / Clients.COUNT <= commits.size()) {
                        land(commits.get(count / Clients.COUNT - 1));
                    }
                }
                return wrong;
            });
        }

        private void land(Path commit) {
            try {
                Files.createLink(place(commit), commit);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private Path place(Path commit) {
            return table.folder().resolve(".hoodie/timeline").resolve(commit.getFileName());
        }

        @Override
        public Rows expected(int round) {
            return new Rows(List.of());
        }
    }
}
