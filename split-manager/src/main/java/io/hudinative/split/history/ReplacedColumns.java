/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import io.hudinative.format.time.Cursor;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.snapshot.InstantErrors;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import java.util.Map;
import java.util.Optional;

/** A commit that replaces a whole table can give a column any type, and a feed could not show the old rows in that. */
final class ReplacedColumns {
    private static final Map<HudiType.Kind, Integer> WHOLE_DIGITS =
            Map.of(HudiType.Kind.INT, 10, HudiType.Kind.LONG, 19);

    private ReplacedColumns() {}

    /** @param end the table at the end of the feed's range, in whose columns the feed shows all rows */
    static void check(Snapshot end, Commit commit) {
        Cursor cursor = commit.instant().cursor();
        if (!commit.metadata().replacesTable()) {
            return;
        }
        Timeline earlier = end.timeline().restrictTo(write -> write.cursor().isBefore(cursor));
        // A TRUNCATE repeats the schema of the commit before it.
        if (earlier.writes().isEmpty()
                || Commit.load(end.table(), earlier.writes().getLast())
                        .metadata()
                        .schema()
                        .equals(commit.metadata().schema())) {
            return;
        }
        HudiType before = new SchemaResolver(end.table(), end.properties(), earlier)
                .resolve()
                .type();
        firstRedefined(before, end.definition().schema()).ifPresent(column -> {
            throw InstantErrors.refusal(
                    end,
                    "across commit " + commit.time(),
                    "it has replaced the table, and the column %s cannot show the values from before"
                            .formatted(column.name()),
                    "The consumer must reload: discard its rows, load the table FOR VERSION AS OF '%s', and go on after that cursor. For a table that is named as consumer, run TRUNCATE TABLE and then this statement"
                            .formatted(cursor));
        });
    }

    private static Optional<HudiField> firstRedefined(HudiType before, HudiType after) {
        return after.fields().stream()
                .filter(field -> before.field(field.name())
                        .filter(old -> !continues(old, field))
                        .isPresent())
                .findFirst();
    }

    private static boolean continues(HudiField old, HudiField field) {
        HudiType from = old.type();
        HudiType to = field.type();
        boolean holdsValues = switch (to.kind()) {
            case LONG -> WHOLE_DIGITS.containsKey(from.kind());
            case FLOAT -> WHOLE_DIGITS.containsKey(from.kind()) || from.kind() == to.kind();
            case DOUBLE -> WHOLE_DIGITS.containsKey(from.kind()) || from.kind().floating();
            case STRING -> !from.nested() && !from.kind().timestamp();
            case BYTES -> from.kind() == to.kind() || from.kind() == HudiType.Kind.STRING;
            case DECIMAL ->
                from.kind() == to.kind()
                        ? from.scale() <= to.scale() && from.precision() - from.scale() <= to.precision() - to.scale()
                        : WHOLE_DIGITS.getOrDefault(from.kind(), Integer.MAX_VALUE) <= to.precision() - to.scale();
            default ->
                from.kind() == to.kind()
                        || (from.kind().timestamp() && to.kind().timestamp());
        };
        return holdsValues
                && (old.id() == field.id() || old.id() == HudiField.NO_ID || field.id() == HudiField.NO_ID)
                && firstRedefined(from, to).isEmpty();
    }
}
