/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.type;

import java.util.Objects;
import java.util.Optional;

/**
 * A column, a field of a struct, the element of a list, or the key or value of a map.
 *
 * <p>Two fields are equal whatever their nullability. Every column can be null in Trino, and Hudi's writers declare the
 * same column as required in one file and as nullable in the next, so only a writer has a use for it.
 *
 * @param id identifies the field across renames if the table uses schema-on-read, and is {@link #NO_ID} otherwise
 * @param nullable false if the table's Avro schema forbids nulls
 * @param defaultValue the declared default as Avro's JSON, such as {@code "\"none\""}. A default of null is left out
 * @param comment the field's {@code doc} in the Avro schema
 */
public record HudiField(
        String name, HudiType type, int id, boolean nullable, Optional<String> defaultValue, Optional<String> comment) {
    public static final int NO_ID = -1;

    public static HudiField of(String name, HudiType type) {
        return of(name, type, true);
    }

    public static HudiField of(String name, HudiType type, boolean nullable) {
        return new HudiField(name, type, NO_ID, nullable, Optional.empty(), Optional.empty());
    }

    public HudiField withType(HudiType other) {
        return new HudiField(name, other, id, nullable, defaultValue, comment);
    }

    public HudiField withName(String other) {
        return new HudiField(other, type, id, nullable, defaultValue, comment);
    }

    public HudiField withComment(Optional<String> other) {
        return new HudiField(name, type, id, nullable, defaultValue, other);
    }

    public HudiField withId(int other) {
        return new HudiField(name, type, other, nullable, defaultValue, comment);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof HudiField that
                && name.equals(that.name)
                && id == that.id
                && type.equals(that.type)
                && defaultValue.equals(that.defaultValue)
                && comment.equals(that.comment);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, type, id);
    }
}
