/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.type;

import java.util.Optional;

/**
 * @param id its identity across renames under schema-on-read, else {@link #NO_ID}
 * @param defaultValue the declared default in Avro's JSON, unless that is null
 */
public record HudiField(String name, HudiType type, int id, Optional<String> defaultValue, Optional<String> comment) {
    public static final int NO_ID = -1;

    public static HudiField of(String name, HudiType type) {
        return new HudiField(name, type, NO_ID, Optional.empty(), Optional.empty());
    }

    public HudiField withType(HudiType other) {
        return new HudiField(name, other, id, defaultValue, comment);
    }

    public HudiField withName(String other) {
        return new HudiField(other, type, id, defaultValue, comment);
    }

    public HudiField withId(int other) {
        return new HudiField(name, type, other, defaultValue, comment);
    }
}
