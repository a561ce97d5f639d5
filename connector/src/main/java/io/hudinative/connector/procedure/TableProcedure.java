/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.procedure;

import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static java.util.Locale.ENGLISH;

import io.airlift.units.DataSize;
import io.hudinative.connector.write.HudiTableProperties;
import io.hudinative.region.Region;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A call of {@code ALTER TABLE ... EXECUTE}, with its arguments. */
public sealed interface TableProcedure {
    String INSTANT = "instant";
    String NAME = "name";

    List<TableProcedureMetadata> ALL = List.of(
            declare(
                    "enable_writes",
                    PropertyMetadata.booleanProperty(
                            "sole_writer", "Declares that no other engine writes the table", false, false),
                    HudiTableProperties.texts(
                            "lock_options", "The hoodie.write.lock options that the table's jobs use")),
            declare("compact"),
            declare(
                    "optimize",
                    dataSizeProperty("file_size_threshold", "Only smaller file groups are rewritten", null, false),
                    HudiTableProperties.names("sorted_by", "The columns by which to sort the rows")),
            declare("create_index", stringProperty(NAME, "The index", null, false)),
            declare("purge_history"),
            declare(
                    "replicate",
                    stringProperty("region", "The replica to bring up to date, which is each by default", null, false)),
            declare("drop_index", stringProperty(NAME, "The index", null, false)),
            declare(
                    "clean",
                    PropertyMetadata.integerProperty(
                            "retained_commits", "How many commits stay readable", null, false)),
            declare(
                    "savepoint",
                    stringProperty(INSTANT, "The commit to keep, which is the latest by default", null, false)),
            declare("drop_savepoint", stringProperty(INSTANT, "The commit that has the savepoint", null, false)),
            declare("rollback_to_instant", stringProperty(INSTANT, "The last commit to keep", null, false)));

    record EnableWrites(boolean soleWriter, Map<String, String> lockOptions) implements TableProcedure {}

    record Compact() implements TableProcedure {}

    record Optimize(Optional<Long> smallBytes, List<String> sortedBy) implements TableProcedure {}

    record CreateIndex(String name) implements TableProcedure {}

    record PurgeHistory() implements TableProcedure {}

    record Replicate(Optional<String> region) implements TableProcedure {}

    record DropIndex(String name) implements TableProcedure {}

    record Clean(Optional<Integer> commits) implements TableProcedure {}

    record Savepoint(Optional<String> instant) implements TableProcedure {}

    record DropSavepoint(String instant) implements TableProcedure {}

    record RollBack(String instant) implements TableProcedure {}

    /** The call stays on the coordinator, as its arguments can hold secrets. Trino gets only this. */
    record Handle(SchemaTableName table, String procedure) implements ConnectorTableExecuteHandle {}

    static TableProcedure parse(String procedure, Map<String, Object> arguments) {
        String name = procedure.toLowerCase(ENGLISH);
        Function<String, String> required = key -> Optional.ofNullable((String) arguments.get(key))
                .map(text -> text.strip().toLowerCase(ENGLISH))
                .orElseThrow(() -> new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT, "%s needs the argument %s".formatted(name, key)));
        return switch (name) {
            case "enable_writes" ->
                new EnableWrites(
                        (boolean) arguments.get("sole_writer"), HudiTableProperties.textsIn(arguments, "lock_options"));
            case "compact" -> new Compact();
            case "optimize" ->
                new Optimize(
                        Optional.ofNullable((DataSize) arguments.get("file_size_threshold"))
                                .map(DataSize::toBytes),
                        HudiTableProperties.namesIn(arguments, "sorted_by").orElse(List.of()));
            case "create_index" -> new CreateIndex(required.apply(NAME));
            case "purge_history" -> new PurgeHistory();
            case "replicate" ->
                new Replicate(
                        Optional.ofNullable((String) arguments.get("region")).map(Region::normalizeName));
            case "drop_index" -> new DropIndex(required.apply(NAME));
            case "clean" -> {
                Optional<Integer> commits = Optional.ofNullable((Integer) arguments.get("retained_commits"));
                if (commits.orElse(1) < 1) {
                    throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "retained_commits must be at least 1");
                }
                yield new Clean(commits);
            }
            case "savepoint" -> new Savepoint(Optional.ofNullable((String) arguments.get(INSTANT)));
            case "drop_savepoint" -> new DropSavepoint(required.apply(INSTANT));
            case "rollback_to_instant" -> new RollBack(required.apply(INSTANT));
            default -> throw new IllegalArgumentException("No such procedure: " + procedure);
        };
    }

    /** Even a procedure without tasks is a distributed one, as the SPI of the other kind differs between releases that share a zip. */
    private static TableProcedureMetadata declare(String name, PropertyMetadata<?>... arguments) {
        return new TableProcedureMetadata(
                name.toUpperCase(ENGLISH),
                TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
                List.of(arguments));
    }
}
