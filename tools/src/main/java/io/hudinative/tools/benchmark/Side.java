/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;

/**
 * One way to do a piece of work that changes a table.
 *
 * @param prepare runs before each round, and is not timed
 * @param check runs after the last round and gets that round's number
 */
record Side(String name, int rounds, Step prepare, Step work, Step check) {
    interface Step {
        Step NOTHING = _ -> {};

        void run(int round) throws IOException, InterruptedException, SQLException;
    }

    Side(String name, int rounds, Step work, Step check) {
        this(name, rounds, Step.NOTHING, work, check);
    }
}
