/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.airlift.slice.Slice;
import java.math.BigDecimal;
import java.util.Comparator;

/** The least or the greatest value of a column. Only bounds of one column are compared. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(Bound.Exact.class),
    @JsonSubTypes.Type(Bound.Floating.class),
    @JsonSubTypes.Type(Bound.Bytes.class)
})
public sealed interface Bound {
    Comparator<Bound> ORDER = (left, right) -> switch (left) {
        case Exact(BigDecimal value) -> value.compareTo(((Exact) right).value());
        case Floating(double value) -> Double.compare(value, ((Floating) right).value());
        case Bytes(String value) -> value.compareTo(((Bytes) right).latin1());
    };

    /** A decimal, or a boolean, an integer, a date or a timestamp as the number that a file stores. */
    record Exact(BigDecimal value) implements Bound {
        public static Exact of(long value) {
            return new Exact(BigDecimal.valueOf(value));
        }
    }

    /** NaN is the greatest value, as it is in Spark. */
    record Floating(double value) implements Bound {}

    /** Text or bytes, with a character for each byte, so that the string sorts as the bytes do. */
    record Bytes(String latin1) implements Bound {
        public static Bytes of(Slice value) {
            return new Bytes(value.toString(ISO_8859_1));
        }
    }
}
