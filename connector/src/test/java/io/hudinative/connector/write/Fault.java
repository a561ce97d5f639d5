/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import io.airlift.log.Logger;
import io.trino.testing.QueryFailedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Counts the storage calls of one statement, and makes one of them go wrong.
 *
 * @param failing the number of that call
 * @param kills whether every later call fails too, as it does when the process is killed
 * @param changes says of each call so far whether it changes anything
 */
record Fault(int failing, boolean kills, List<Boolean> changes) {
    private static final Logger log = Logger.get(Fault.class);

    enum Outcome {
        WORKS,
        FAILS,
        /** The call takes effect, and the caller is told that it has failed. */
        LOSES_ANSWER
    }

    static Fault at(int failing, boolean kills) {
        return new Fault(failing, kills, new ArrayList<>());
    }

    static Fault none() {
        return at(Integer.MAX_VALUE, false);
    }

    /** Runs a statement undisturbed, and picks among its calls. {@code -Dsweep.calls=1000} picks them all. */
    static List<Fault> of(FaultyLake lake, String sql) {
        Fault count = none();
        lake.shop().run("CALL system.flush_caches()");
        lake.run(sql, count);
        log.info("%s calls, of which %s change files: %s", count.calls(false), count.calls(true), sql);
        Random random = new Random(Long.getLong("sweep.seed", 1) + sql.length());
        return Stream.of(false, true)
                .flatMap(kills -> {
                    List<Integer> calls = new ArrayList<>(
                            IntStream.range(0, count.calls(kills)).boxed().toList());
                    Collections.shuffle(calls, random);
                    int limit = Integer.getInteger("sweep.calls", 2);
                    return calls.stream()
                            .limit(kills ? limit : Integer.getInteger("sweep.failures", limit))
                            .sorted()
                            .map(call -> at(call, kills));
                })
                .toList();
    }

    /** Runs the statement with empty caches under this fault, and returns its error. */
    Optional<String> attempt(FaultyLake lake, String sql) {
        lake.shop().run("CALL system.flush_caches()");
        try {
            lake.run(sql, this);
            return Optional.empty();
        } catch (QueryFailedException e) {
            return Optional.of(e.getMessage());
        }
    }

    @Override
    public String toString() {
        return "call %s %s".formatted(failing, kills ? "fatal" : "failing");
    }

    /** A kill counts only the calls that change something, as those alone lead to another state. */
    synchronized Outcome next(boolean changing) {
        int number = kills ? Collections.frequency(changes, true) : changes.size();
        changes.add(changing);
        if (kills) {
            return number > failing || (number == failing && changing) ? Outcome.FAILS : Outcome.WORKS;
        }
        return number != failing ? Outcome.WORKS : changing && number % 2 == 0 ? Outcome.LOSES_ANSWER : Outcome.FAILS;
    }

    synchronized int calls(boolean onlyChanging) {
        return onlyChanging ? Collections.frequency(changes, true) : changes.size();
    }
}
