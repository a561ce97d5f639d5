/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.load;

import io.hudinative.tools.result.Rows;

/** A query, and the answer that follows from what Spark read. */
record Question(Kind kind, String table, String sql, Rows answer) {
    enum Kind {
        SCAN("scan"),
        ABSENT_KEY("absent key"),
        KEY_LIST("list of keys");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        String label() {
            return label;
        }
    }

    /** Describes the question without its SQL, which can be most of a megabyte. */
    String describe() {
        return kind.label() + " on " + table;
    }
}
