/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How two versions of one record become one row. Hudi has expressed these rules through different properties and
 * payload classes over time, and this is their common form.
 *
 * @param orderingFields the columns whose greater value wins, or none if the later write always wins
 * @param unavailableValue the placeholder that {@link Fill#UNAVAILABLE} replaces
 * @param deleteMarkers a log record that matches any of these is a delete
 * @param payloadClass the user's class that merges records in place of all other rules
 * @param unsupported the reason why logs cannot be merged, if they cannot
 */
public record MergeRules(
        List<ColumnReference> orderingFields,
        Ordering ordering,
        Fill fill,
        String unavailableValue,
        List<DeleteMarker> deleteMarkers,
        Optional<String> payloadClass,
        Optional<String> unsupported) {
    public enum Ordering {
        /** The greater value wins, and the newer record on a tie. */
        VALUES,
        /** As {@link #VALUES}, but a delete always wins, and a record always follows a delete. */
        VALUES_EXCEPT_DELETES,
        /** As {@link #VALUES}, but a delete block's entry always wins, and a record always follows it. */
        VALUES_EXCEPT_DELETE_BLOCKS,
        /** As {@link #VALUES_EXCEPT_DELETE_BLOCKS}, on text that is MySQL's "file.position", two numbers. */
        BINLOG_POSITION,
        /**
         * Hudi 0.x's event time ordering. As {@link #VALUES}, but a record always follows a delete block's entry, and such
         * an entry always beats the base row.
         */
        OLD_VALUES,
        /** Hudi 0.x's "the latest write wins". As {@link #OLD_VALUES} among the logs, whose winner always beats the base row. */
        OLD_VALUES_AMONG_LOGS;

        public boolean old() {
            return this == OLD_VALUES || this == OLD_VALUES_AMONG_LOGS;
        }
    }

    /** Which of the winner's top-level fields take the loser's value. */
    public enum Fill {
        NONE,
        NULLS,
        DEFAULTS,
        UNAVAILABLE
    }

    public record DeleteMarker(ColumnReference column, List<String> values) {}

    /** Whether a merged row can hold a value that none of the slice's files does. */
    public boolean computesValues() {
        return payloadClass.isPresent() || unsupported.isPresent();
    }

    /**
     * Whether a delete block's entry can lose by its ordering value. Hudi 0.x compares only values of one Java class, and
     * it gives a delete's text, date or decimal another class than a record's.
     */
    public boolean valuedDeletesCanLose() {
        return ordering == Ordering.VALUES
                || (ordering.old()
                        && !Set.of(HudiType.Kind.STRING, HudiType.Kind.DATE, HudiType.Kind.DECIMAL)
                                .contains(orderingFields.getFirst().type().kind()));
    }
}
