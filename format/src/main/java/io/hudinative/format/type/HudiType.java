/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.type;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.ImmutableList;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Decimals;
import java.util.List;
import java.util.Optional;

/**
 * A column's type, whether Avro, Parquet or Hudi's own schema described it.
 *
 * @param precision the precision of a decimal, or the dimension of a vector
 * @param fields the fields of a struct or variant, the element of a list or vector, or the key and value of a map
 */
public record HudiType(Kind kind, int precision, int scale, List<HudiField> fields) {
    public static final HudiType STRING = of(Kind.STRING);

    public enum Kind {
        BOOLEAN,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        DECIMAL,
        STRING,
        BYTES,
        DATE,
        TIME_MILLIS,
        TIME_MICROS,
        TIMESTAMP_MILLIS,
        TIMESTAMP_MICROS,
        LOCAL_TIMESTAMP_MILLIS,
        LOCAL_TIMESTAMP_MICROS,
        VECTOR,
        VARIANT,
        STRUCT,
        LIST,
        MAP;

        public boolean timestamp() {
            return millisTimestamp() || this == TIMESTAMP_MICROS || this == LOCAL_TIMESTAMP_MICROS;
        }

        public boolean floating() {
            return this == FLOAT || this == DOUBLE;
        }

        public boolean millisTimestamp() {
            return this == TIMESTAMP_MILLIS || this == LOCAL_TIMESTAMP_MILLIS;
        }
    }

    public HudiType {
        fields = ImmutableList.copyOf(fields);
    }

    public static HudiType of(Kind kind) {
        return new HudiType(kind, 0, 0, ImmutableList.of());
    }

    public static HudiType decimal(int precision, int scale) {
        if (precision > Decimals.MAX_PRECISION) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Hudi type decimal(%s, %s) has more digits than Trino's decimals".formatted(precision, scale));
        }
        checkFormat(precision > 0 && scale >= 0 && scale <= precision, "a decimal type is not valid");
        return new HudiType(Kind.DECIMAL, precision, scale, ImmutableList.of());
    }

    public static HudiType struct(List<HudiField> fields) {
        return new HudiType(Kind.STRUCT, 0, 0, fields);
    }

    public static HudiType list(HudiType element) {
        return new HudiType(Kind.LIST, 0, 0, ImmutableList.of(HudiField.of("element", element)));
    }

    public static HudiType map(HudiType key, HudiType value) {
        return new HudiType(Kind.MAP, 0, 0, ImmutableList.of(HudiField.of("key", key), HudiField.of("value", value)));
    }

    public HudiType withFields(List<HudiField> others) {
        return new HudiType(kind, precision, scale, others);
    }

    public boolean nested() {
        return !fields.isEmpty();
    }

    /** Whether the type's fields are told apart by name, and not by position. */
    public boolean namedFields() {
        return kind == Kind.STRUCT || kind == Kind.VARIANT;
    }

    public HudiType child(int index) {
        return fields.get(index).type();
    }

    /** Finds a field whatever the letter case of its name, as Spark and Trino do. An exact match is preferred. */
    public Optional<HudiField> field(String name) {
        HudiField found = null;
        for (HudiField field : fields) {
            if (field.name().equals(name)) {
                return Optional.of(field);
            }
            found = found == null && field.name().equalsIgnoreCase(name) ? field : found;
        }
        return Optional.ofNullable(found);
    }
}
