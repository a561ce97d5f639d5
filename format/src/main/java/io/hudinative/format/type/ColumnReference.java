/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.type;

import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A column, or a field inside its structs.
 *
 * @param root the column, with each struct on the way narrowed to the one field that leads on
 * @param depth how many structs to enter
 */
public record ColumnReference(HudiField root, int depth) {
    public static ColumnReference of(HudiField column) {
        return new ColumnReference(column, 0);
    }

    public static Optional<ColumnReference> find(HudiType schema, String dottedName) {
        Optional<ColumnReference> found = schema.field(dottedName).map(ColumnReference::of);
        if (found.isPresent()) {
            return found;
        }
        List<String> names = Splitter.on('.').splitToList(dottedName);
        found = schema.field(names.getFirst()).map(ColumnReference::of);
        for (String name : names.subList(1, names.size())) {
            found = found.filter(parent -> parent.type().kind() == HudiType.Kind.STRUCT)
                    .flatMap(parent -> parent.type().field(name).map(parent::child));
        }
        return found;
    }

    public ColumnReference withType(HudiType other) {
        HudiField leaf = path().getLast().withType(other);
        return new ColumnReference(depth == 0 ? leaf : narrow(root, depth - 1, leaf), depth);
    }

    public ColumnReference child(HudiField field) {
        return new ColumnReference(narrow(root, depth, field), depth + 1);
    }

    private static HudiField narrow(HudiField parent, int levels, HudiField leaf) {
        HudiField only = levels == 0 ? leaf : narrow(parent.type().fields().getFirst(), levels - 1, leaf);
        return parent.withType(HudiType.struct(ImmutableList.of(only)));
    }

    /** Returns the fields from the top-level column down to the referenced field. */
    public List<HudiField> path() {
        return Stream.iterate(root, parent -> parent.type().fields().getFirst())
                .limit(depth + 1L)
                .toList();
    }

    public HudiType type() {
        HudiType type = root.type();
        for (int level = 0; level < depth; level++) {
            type = type.child(0);
        }
        return type;
    }

    public String dottedName() {
        return depth == 0 ? root.name() : path().stream().map(HudiField::name).collect(joining("."));
    }

    // The planner hashes columns all the time, and a wide struct makes the derived hash slow.
    @Override
    public int hashCode() {
        return dottedName().hashCode();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ColumnReference that && depth == that.depth && root.equals(that.root);
    }

    @Override
    public String toString() {
        return dottedName().toLowerCase(ENGLISH);
    }
}
