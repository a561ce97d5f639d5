/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;

/** An engine and a table format, with one table of trips that it writes. */
interface TripsWriter {
    String name();

    /** Returns the rounds that this writer gets of a statement, given the usual ones of Trino and of Spark. */
    int rounds(int ofTrino, int ofSpark);

    /** Returns the name by which Trino reads the table. */
    String table();

    /** Returns the rows that the table starts with. */
    Trips trips();

    void dropIfExists() throws IOException, SQLException;

    void create() throws SQLException;

    /** Fails unless the table has the indexes that the comparison claims. */
    void checkIndexes() throws SQLException;

    /** Replaces the rows of one lot by those of {@link Trips#stageUpdates}. */
    void merge(Trips updates, int lot) throws SQLException;

    void update(String key) throws SQLException;
}
