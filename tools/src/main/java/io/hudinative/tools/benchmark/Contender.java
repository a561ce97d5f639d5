/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.result.Rows;
import java.sql.SQLException;

/** One way to answer a workload's question. The question may vary with the round. */
interface Contender {
    String name();

    /** Prepares each run. The time that this takes is not measured. */
    default void prepare() throws SQLException {}

    Rows run(int round) throws SQLException;

    /** The right answer, from an independent reader. Asked only after the timings, as it may fill caches. */
    Rows expected(int round) throws SQLException;
}
