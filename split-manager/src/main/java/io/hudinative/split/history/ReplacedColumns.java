/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import io.hudinative.format.time.Cursor;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.snapshot.InstantErrors;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A commit that replaces a whole table can give a column any type, and a feed could not show the old rows in that. */
final class ReplacedColumns {
    private static final Set<HudiType.Kind> WHOLE = Set.of(HudiType.Kind.INT, HudiType.Kind.LONG);

    private ReplacedColumns() {}

    static void check(Snapshot end, Commit commit) {
        if (!commit.metadata().operation().equals("INSERT_OVERWRITE_TABLE")) {
            return;
        }
        Cursor cursor = commit.instant().cursor();
        firstRedefined(schema(end, cursor::isAfter), schema(end, other -> !other.isAfter(cursor)))
                .ifPresent(column -> {
                    throw InstantErrors.refusal(
                            end,
                            "across commit " + commit.time(),
                            "it has replaced the table, and redefined the column " + column.name(),
                            "The consumer must reload: discard its rows, load the table FOR VERSION AS OF '%s', and go on after that cursor"
                                    .formatted(cursor));
                });
    }

    private static HudiType schema(Snapshot table, Predicate<Cursor> visible) {
        return new SchemaResolver(
                        table.table(),
                        table.properties(),
                        table.timeline().restrictTo(write -> visible.test(write.cursor())))
                .resolve()
                .type();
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
            case LONG -> WHOLE.contains(from.kind());
            case FLOAT -> WHOLE.contains(from.kind()) || from.kind() == to.kind();
            case DOUBLE -> WHOLE.contains(from.kind()) || from.kind().floating();
            case STRING -> WHOLE.contains(from.kind()) || from.kind().floating() || from.kind() == to.kind();
            case DECIMAL ->
                from.kind() == to.kind()
                        && from.scale() <= to.scale()
                        && from.precision() - from.scale() <= to.precision() - to.scale();
            default ->
                from.kind() == to.kind()
                        || (from.kind().timestamp() && to.kind().timestamp());
        };
        return holdsValues
                && (old.id() == field.id() || old.id() == HudiField.NO_ID || field.id() == HudiField.NO_ID)
                && firstRedefined(from, to).isEmpty();
    }
}
