/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.result.Rows;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Times the contenders of one workload against each other, and checks every timed answer. */
final class Race {
    private record Run(Contender contender, int round, Rows rows, double milliseconds) {}

    private static final int WARM_UP_TURNS = 4;

    private final List<Contender> contenders;
    private final int rounds;
    /** Untimed runs take the round numbers after the timed ones, so that they do not ask the same questions. */
    private int nextSpareRound;

    Race(List<Contender> contenders, int rounds) {
        this.contenders = List.copyOf(contenders);
        this.rounds = rounds;
        this.nextSpareRound = rounds;
    }

    /** Warms up the contenders in turns, so that the JIT compiles the code that they share for all of them. */
    void warmUp(Duration eachContender, int questions) throws SQLException {
        long[] spentNanos = new long[contenders.size()];
        for (int turn = 1; turn <= WARM_UP_TURNS; turn++) {
            for (int index = 0; index < spentNanos.length; index++) {
                int least = turn == 1 ? questions : 0;
                for (int runs = 0;
                        runs < least || spentNanos[index] < eachContender.toNanos() / WARM_UP_TURNS * turn;
                        runs++) {
                    spentNanos[index] +=
                            (long) (run(contenders.get(index), nextSpareRound++).milliseconds() * 1e6);
                }
            }
        }
    }

    /** Runs a contender at least once, and then until the time is up. */
    void repeat(Contender contender, Duration duration) throws SQLException {
        long start = System.nanoTime();
        do {
            run(contender, nextSpareRound++);
        } while (System.nanoTime() - start < duration.toNanos());
    }

    /** Each round runs every contender once, in a new order, so that drift and garbage fall on all alike. */
    List<Timings> measure() throws SQLException {
        List<Run> runs = new ArrayList<>();
        List<Contender> order = new ArrayList<>(contenders);
        Random random = new Random(1);
        for (int round = 0; round < rounds; round++) {
            Collections.shuffle(order, random);
            for (Contender contender : order) {
                runs.add(run(contender, round));
            }
        }
        for (Run run : runs) {
            check(run);
        }
        return contenders.stream()
                .map(contender -> new Timings(
                        contender.name(),
                        runs.stream()
                                .filter(run -> run.contender().equals(contender))
                                .map(Run::milliseconds)
                                .toList()))
                .toList();
    }

    private static Run run(Contender contender, int round) throws SQLException {
        contender.prepare();
        long start = System.nanoTime();
        Rows rows = contender.run(round);
        return new Run(contender, round, rows, (System.nanoTime() - start) / 1e6);
    }

    private static void check(Run run) throws SQLException {
        Rows expected = run.contender().expected(run.round());
        if (!expected.matches(run.rows())) {
            throw new CommandFailure("\"%s\" gave %s in round %d, but the answer is %s"
                    .formatted(run.contender().name(), run.rows().values(), run.round(), expected.values()));
        }
    }
}
