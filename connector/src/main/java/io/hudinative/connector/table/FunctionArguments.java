/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ArgumentSpecification;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.type.DateTimeEncoding;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The text arguments of a table function, of which the first two name a table. */
public record FunctionArguments(Map<String, Argument> values) {
    private static final String SCHEMA = "SCHEMA_NAME";
    private static final String TABLE = "TABLE_NAME";

    public static List<ArgumentSpecification> specifications(ScalarArgumentSpecification.Builder... further) {
        return Stream.concat(Stream.of(text(SCHEMA), text(TABLE)), Stream.of(further))
                .<ArgumentSpecification>map(ScalarArgumentSpecification.Builder::build)
                .toList();
    }

    public static ScalarArgumentSpecification.Builder text(String name) {
        return ScalarArgumentSpecification.builder().name(name).type(VARCHAR);
    }

    public SchemaTableName table() {
        return new SchemaTableName(required(SCHEMA), required(TABLE));
    }

    public String required(String name) {
        return optional(name)
                .filter(text -> !text.isEmpty())
                .orElseThrow(() -> new TrinoException(
                        INVALID_FUNCTION_ARGUMENT, name.toLowerCase(ENGLISH) + " must not be null or empty"));
    }

    public Optional<Instant> moment(String name) {
        return Optional.ofNullable((Long) ((ScalarArgument) values.get(name)).getValue())
                .map(packed -> Instant.ofEpochMilli(DateTimeEncoding.unpackMillisUtc(packed)));
    }

    public boolean isTrue(String name) {
        return Boolean.TRUE.equals(((ScalarArgument) values.get(name)).getValue());
    }

    public Optional<String> optional(String name) {
        return Optional.ofNullable((Slice) ((ScalarArgument) values.get(name)).getValue())
                .map(text -> text.toStringUtf8().strip());
    }
}
