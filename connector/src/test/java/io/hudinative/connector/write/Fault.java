/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Counts the storage calls of one statement, and makes one of them go wrong.
 *
 * @param failing the number of that call
 * @param kills whether every later call fails too, as it does when the process is killed
 * @param changes says of each call so far whether it changes anything
 */
record Fault(int failing, boolean kills, List<Boolean> changes) {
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
