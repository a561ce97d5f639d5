/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.schema;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.KeyIndex;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** A table's columns, from the present ones to those that a commit is going to record. */
public final class SchemaEdit {
    public static final String SCHEMA_ON_READ = "hoodie.schema.on.read.enable";

    private final Snapshot table;
    private final CommitSchema recorded;
    private final Schema avro;
    private final FieldIds ids;
    private final HudiType before;
    private final Set<String> commented = new HashSet<>();
    private HudiType after;
    private boolean needsIds;
    private boolean needsRewrite;

    public SchemaEdit(Snapshot table) {
        this.table = table;
        this.recorded = CommitSchema.of(table);
        this.avro = AvroSchemas.parse(recorded.avro());
        this.ids = new FieldIds(recorded.history());
        HudiType present = table.definition().schema();
        this.before = ids.assign(HudiType.struct(Stream.concat(
                        MetaColumns.STANDARD.stream(), avro.getFields().stream().map(Schema.Field::name))
                .distinct()
                .map(name -> present.field(name).orElseThrow())
                .toList()));
        this.after = before;
        this.needsIds = recorded.history().isPresent();
    }

    /** Whether the table's options promise that all its readers find columns by their ids. */
    public static boolean hasSchemaOnRead(Snapshot table) {
        return table.properties().flag(SCHEMA_ON_READ).orElse(false);
    }

    /** Returns the columns as they are now, in the order of the Avro schema. */
    public List<HudiField> columns() {
        return after.fields().stream()
                .filter(field -> !MetaColumns.contains(field.name()))
                .toList();
    }

    /** Whether Spark misreads the table's present files under the new schema, unless it is told to use schema-on-read. */
    public boolean needsRewrite() {
        return needsRewrite;
    }

    /** Returns each column's new name by its old one. A dropped column is absent. */
    public Map<String, String> names() {
        return before.fields().stream()
                .flatMap(old -> after.fields().stream()
                        .filter(field -> field.id() == old.id())
                        .map(field -> Map.entry(old.name(), field.name())))
                .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Returns what is left of comments that are kept outside the schema, by the columns' names in lower case. */
    public Map<String, String> carryComments(Map<String, String> comments) {
        Map<String, String> carried = new HashMap<>(comments);
        before.fields().forEach(old -> carried.remove(old.name().toLowerCase(ENGLISH)));
        names().forEach((old, name) -> Optional.ofNullable(comments.get(old.toLowerCase(ENGLISH)))
                .filter(_ -> !commented.contains(old.toLowerCase(ENGLISH)))
                .ifPresent(comment -> carried.put(name.toLowerCase(ENGLISH), comment)));
        return carried;
    }

    public void replaceAll(List<HudiField> columns) {
        after = withIdsOf(
                before,
                HudiType.struct(
                        Stream.concat(before.fields().stream().limit(MetaColumns.STANDARD.size()), columns.stream())
                                .toList()));
    }

    /** A field of the same name and type stays the same field, so that a change feed finds its values in the replaced files. */
    private static HudiType withIdsOf(HudiType old, HudiType type) {
        return type.withFields(type.fields().stream()
                .map(field -> old.field(field.name())
                        .filter(former -> former.type().nested()
                                ? former.type().kind() == field.type().kind()
                                : former.type().equals(field.type()))
                        .map(former -> field.withId(former.id()).withType(withIdsOf(former.type(), field.type())))
                        .orElse(field))
                .toList());
    }

    /** Adds a column, or a field of the struct at the path. A column goes before the partition columns, as it does in Spark. */
    public void add(List<String> parent, HudiField field) {
        if (!field.nullable()) {
            throw new TrinoException(NOT_SUPPORTED, "This connector does not support adding not null columns");
        }
        checkNewName(field.name());
        needsRewrite = table.definition().history().versions().stream()
                        .anyMatch(version -> version.droppedNames().contains(field.name())
                                || version.formerNames().values().stream().anyMatch(field.name()::equalsIgnoreCase))
                || !parent.isEmpty();
        after = edit(after, parent, fields -> {
            int end = fields.size();
            while (parent.isEmpty()
                    && table.definition()
                            .partitioning()
                            .columns()
                            .contains(table.definition()
                                    .column(fields.get(end - 1).name()))) {
                end--;
            }
            fields.add(end, field);
        });
    }

    public void drop(List<String> path) {
        checkUnused(path, "drop");
        needsIds = true;
        after = edit(after, path.subList(0, path.size() - 1), fields -> fields.remove(indexOf(fields, path.getLast())));
    }

    public void rename(List<String> path, String name) {
        checkUnused(path, "rename");
        checkNewName(name);
        if (table.properties().flag("hoodie.table.cdc.enabled").orElse(false)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot rename %s in a table with change data capture, as Spark would read null for it in all earlier changes. Add a column, fill it with UPDATE, and drop the old one"
                            .formatted(String.join(".", path)));
        }
        needsIds = true;
        needsRewrite = true;
        change(path, field -> field.withName(name));
        if (path.size() == 1
                && TableDefinition.of(table.properties(), SchemaResolver.ofAvro(AvroColumns.of(avro, columns())))
                        .merge()
                        .deleteMarkers()
                        .stream()
                        .anyMatch(marker -> marker.column().dottedName().equalsIgnoreCase(name))) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Cannot rename a column to %s, which marks a row as deleted".formatted(name));
        }
    }

    public void widen(List<String> path, HudiType type) {
        checkUnused(path, "change the type of");
        change(path, field -> field.withType(widened(field.type(), type, path)));
        needsRewrite = !after.equals(before);
        // Where the files stay, only the history tells our readers that the column's statistics are not to be used.
        needsIds |= needsRewrite && hasSchemaOnRead(table);
    }

    public void comment(String column, Optional<String> comment) {
        commented.add(column.toLowerCase(ENGLISH));
        change(List.of(column), field -> field.withComment(comment));
    }

    public void allowNulls(String column) {
        change(
                List.of(column),
                field -> new HudiField(
                        field.name(), field.type(), field.id(), true, field.defaultValue(), field.comment()));
    }

    /** Returns the schema for a commit at this time. */
    public CommitSchema schema(InstantTime time) {
        String text = AvroColumns.of(avro, columns());
        if (!needsIds) {
            return new CommitSchema(text, Optional.empty(), Optional.empty());
        }
        Optional<String> history =
                recorded.history().or(() -> Optional.of(FieldIds.extend(Optional.empty(), ids.version(before, 0))));
        after = ids.assign(after);
        String version = ids.version(after, Long.parseLong(time.text()));
        return new CommitSchema(text, Optional.of(version), Optional.of(FieldIds.extend(history, version)));
    }

    /** Returns the table as a commit of the schema leaves it. */
    public TableDefinition definition(CommitSchema schema) {
        return TableDefinition.of(
                table.properties(),
                schema.withIds()
                        .map(version -> new SchemaResolver(table.table(), table.properties(), table.timeline())
                                .next(schema.avro(), version, schema.history().orElseThrow()))
                        .orElseGet(() -> SchemaResolver.ofAvro(schema.avro())));
    }

    /** Fails now if the edit cannot be stored. */
    public void check() {
        String text = AvroColumns.of(avro, columns());
        new RowLayout(TableDefinition.of(table.properties(), SchemaResolver.ofAvro(text)), text);
    }

    private void change(List<String> path, UnaryOperator<HudiField> change) {
        after = edit(after, path.subList(0, path.size() - 1), fields -> {
            int index = indexOf(fields, path.getLast());
            fields.set(index, change.apply(fields.get(index)));
        });
    }

    private static HudiType edit(HudiType type, List<String> path, Consumer<List<HudiField>> change) {
        List<HudiField> fields = new ArrayList<>(type.fields());
        if (path.isEmpty()) {
            change.accept(fields);
        } else {
            int index = indexOf(fields, path.getFirst());
            fields.set(
                    index,
                    fields.get(index).withType(edit(fields.get(index).type(), path.subList(1, path.size()), change)));
        }
        return type.withFields(fields);
    }

    private static int indexOf(List<HudiField> fields, String name) {
        int index = Iterables.indexOf(fields, field -> field.name().equalsIgnoreCase(name));
        if (index < 0 || MetaColumns.contains(name)) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Cannot change %s, which is not in the table's own schema".formatted(name));
        }
        return index;
    }

    private static HudiType widened(HudiType from, HudiType to, List<String> path) {
        if (from.nested()
                && from.kind() == to.kind()
                && from.fields().size() == to.fields().size()
                && Streams.zip(
                                from.fields().stream(),
                                to.fields().stream(),
                                (old, field) -> old.name().equalsIgnoreCase(field.name()))
                        .allMatch(same -> same)) {
            return from.withFields(Streams.zip(
                            from.fields().stream(),
                            to.fields().stream(),
                            (old, field) -> old.withType(widened(old.type(), field.type(), path)))
                    .toList());
        }
        if (!from.nested() && TrinoTypes.of(from).equals(TrinoTypes.of(to))) {
            return from;
        }
        boolean exact = switch (from.kind()) {
            case INT -> to.kind() == HudiType.Kind.LONG || to.kind() == HudiType.Kind.DOUBLE;
            case FLOAT -> to.kind() == HudiType.Kind.DOUBLE;
            case DECIMAL ->
                to.kind() == HudiType.Kind.DECIMAL
                        && to.scale() >= from.scale()
                        && to.precision() - to.scale() >= from.precision() - from.scale();
            default -> false;
        };
        if (!exact) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot change the type of %s from %s to %s, as only a widening keeps every value"
                            .formatted(String.join(".", path), TrinoTypes.of(from), TrinoTypes.of(to)));
        }
        return to;
    }

    private static void checkNewName(String name) {
        if (MetaColumns.contains(name)) {
            throw new TrinoException(NOT_SUPPORTED, "Hudi keeps the column name %s for itself".formatted(name));
        }
    }

    /** Hudi's properties and indexes name columns, and keys and folders spell their values. */
    private void checkUnused(List<String> path, String verb) {
        TableDefinition present = table.definition();
        String name = String.join(".", path).toLowerCase(ENGLISH) + ".";
        Map.of(
                        "part of the primary key", present.keys().fields().stream(),
                        "a partition column", present.partitioning().columns().stream(),
                        "an ordering field", present.merge().orderingFields().stream(),
                        "what marks a row as deleted",
                                present.merge().deleteMarkers().stream().map(MergeRules.DeleteMarker::column),
                        "in a secondary index",
                                KeyIndex.allOf(table, present).stream().flatMap(index -> index.column().stream()))
                .forEach((role, columns) -> {
                    if (columns.anyMatch(column -> (column.dottedName().toLowerCase(ENGLISH) + ".").startsWith(name))) {
                        throw new TrinoException(
                                NOT_SUPPORTED,
                                "Cannot %s %s, which is %s".formatted(verb, String.join(".", path), role));
                    }
                });
    }
}
