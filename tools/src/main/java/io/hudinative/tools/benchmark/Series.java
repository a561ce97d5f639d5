/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Times the sides of one piece of work in rounds. The first side is the one whose ratio to the others is reported. */
final class Series {
    private Series() {}

    static void run(String title, List<Side> sides) throws IOException, InterruptedException, SQLException {
        System.err.printf("  %s%n", title);
        System.out.println(Report.coldAndWarm(title, measure(Side.Step.NOTHING, sides)));
    }

    /** @param beforeRound makes the change that all sides then have to follow */
    static List<Timings> measure(Side.Step beforeRound, List<Side> sides)
            throws IOException, InterruptedException, SQLException {
        Map<String, List<Double>> times = new HashMap<>();
        List<Side> order = new ArrayList<>(sides);
        Random random = new Random(1);
        int rounds = sides.stream().mapToInt(Side::rounds).max().orElseThrow();
        for (int round = 0; round < rounds; round++) {
            beforeRound.run(round);
            // Each round has a new order, so that drift and garbage fall on all sides alike.
            Collections.shuffle(order, random);
            for (Side side : order) {
                if (round < side.rounds()) {
                    side.prepare().run(round);
                    long start = System.nanoTime();
                    side.work().run(round);
                    double milliseconds = (System.nanoTime() - start) / 1e6;
                    times.computeIfAbsent(side.name(), _ -> new ArrayList<>()).add(milliseconds);
                }
            }
        }
        for (Side side : sides) {
            side.check().run(side.rounds() - 1);
        }
        return sides.stream()
                .map(side -> new Timings(side.name(), times.get(side.name())))
                .toList();
    }
}
