/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Locale.ENGLISH;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads the merge rules out of the properties that table versions 3 to 9 spread them over. */
final class MergeRulesParser {
    private static final String EVENT_TIME_STRATEGY = "eeb8d96f-b1e4-49fd-bbf8-28ac514178e5";
    private static final String COMMIT_TIME_STRATEGY = "ce9acb64-bde0-424c-9b91-f6ebba25356d";
    private static final String PAYLOAD_STRATEGY = "00000000-0000-0000-0000-000000000000";
    private static final String MODEL = "org.apache.hudi.common.model.";
    private static final String PAYLOAD_CLASS = "hoodie.compaction.payload.class";
    private static final String MERGE_PROPERTY = "hoodie.record.merge.property.";
    private static final String DEBEZIUM_OPERATION = "_change_operation_type";

    private final TableProperties properties;
    private final HudiType schema;
    private final List<MergeRules.DeleteMarker> deleteMarkers = new ArrayList<>();
    private List<String> orderingFields;
    private MergeRules.Ordering ordering = MergeRules.Ordering.VALUES;
    private MergeRules.Fill fill = MergeRules.Fill.NONE;
    private String unavailableValue = "__debezium_unavailable_value";
    private Optional<String> payloadClass = Optional.empty();
    private Optional<String> unsupported = Optional.empty();

    private MergeRulesParser(TableProperties properties, HudiType schema) {
        this.properties = properties;
        this.schema = schema;
        this.orderingFields = properties.list("hoodie.table.ordering.fields", "hoodie.table.precombine.field");
    }

    static MergeRules parse(TableProperties properties, HudiType schema) {
        return new MergeRulesParser(properties, schema).parse();
    }

    /**
     * Hudi 0.x compares the precombine values of log records even where the payload class lets the latest write win. In a
     * table that names no payload class, Hudi 0.x lets the latest write win.
     */
    static Optional<MergeRules> ofOldReaders(TableProperties properties, HudiType schema, MergeRules present) {
        boolean byEventTime = !present.orderingFields().isEmpty()
                && properties.get(PAYLOAD_CLASS).isPresent();
        return properties
                .get("hoodie.table.precombine.field")
                .filter(_ -> !properties.hasCompletionTimes()
                        && present.ordering() == MergeRules.Ordering.VALUES
                        && !present.computesValues())
                .flatMap(name -> ColumnReference.find(schema, name))
                .filter(column -> !column.type().nested())
                .map(column -> new MergeRules(
                        List.of(column),
                        byEventTime ? MergeRules.Ordering.OLD_VALUES : MergeRules.Ordering.OLD_VALUES_AMONG_LOGS,
                        present.fill(),
                        present.unavailableValue(),
                        present.deleteMarkers(),
                        present.payloadClass(),
                        present.unsupported()));
    }

    private MergeRules parse() {
        addMarker("_hoodie_is_deleted", "true");
        // Flink's changelog mode adds this column to its files, but not to the schema in its commits.
        deleteMarkers.add(new MergeRules.DeleteMarker(
                ColumnReference.of(HudiField.of(MetaColumns.OPERATION, HudiType.STRING)), List.of("D", "-U")));
        properties
                .get(MERGE_PROPERTY + "hoodie.payload.delete.field")
                .ifPresent(field -> properties
                        .get(MERGE_PROPERTY + "hoodie.payload.delete.marker")
                        .ifPresent(marker -> addMarker(field, marker)));

        Optional<String> payload = properties
                .get(PAYLOAD_CLASS, "hoodie.table.legacy.payload.class")
                .map(name -> name.replaceFirst("^com\\.uber\\.hoodie\\.", "org.apache.hudi."));
        Optional<String> strategy =
                properties.get("hoodie.record.merge.strategy.id", "hoodie.compaction.record.merger.strategy");
        Optional<String> mode = properties.hasCompletionTimes()
                ? properties.get("hoodie.record.merge.mode").or(() -> strategy.map(MergeRulesParser::modeOfStrategy))
                : Optional.empty();
        switch (mode.orElse("CUSTOM").toUpperCase(ENGLISH)) {
            case "EVENT_TIME_ORDERING" -> applyPartialUpdateMode();
            case "COMMIT_TIME_ORDERING" -> {
                orderingFields = List.of();
                applyPartialUpdateMode();
            }
            case "CUSTOM" -> {
                if (strategy.filter(id -> !Set.of(EVENT_TIME_STRATEGY, COMMIT_TIME_STRATEGY, PAYLOAD_STRATEGY)
                                .contains(id))
                        .isPresent()) {
                    unsupported = Optional.of("the custom record merger " + strategy.get());
                } else {
                    applyPayload(payload.orElse(MODEL + "DefaultHoodieRecordPayload"));
                }
            }
            default -> unsupported = Optional.of("the merge mode " + mode.orElseThrow());
        }

        // Hudi orders by nothing where the field is not in the schema, as with the default precombine field "ts".
        List<ColumnReference> columns = orderingFields.stream()
                .flatMap(name -> ColumnReference.find(schema, name).stream())
                .collect(toImmutableList());
        columns.stream()
                .filter(column -> column.type().nested())
                .findFirst()
                .ifPresent(column -> unsupported =
                        Optional.of("the ordering field %s, which is not a scalar".formatted(column.dottedName())));
        List<MergeRules.DeleteMarker> markers = List.copyOf(deleteMarkers);
        return new MergeRules(columns, ordering, fill, unavailableValue, markers, payloadClass, unsupported);
    }

    private static String modeOfStrategy(String id) {
        return switch (id) {
            case EVENT_TIME_STRATEGY -> "EVENT_TIME_ORDERING";
            case COMMIT_TIME_STRATEGY -> "COMMIT_TIME_ORDERING";
            default -> "CUSTOM";
        };
    }

    private void applyPartialUpdateMode() {
        String mode = properties.get("hoodie.table.partial.update.mode").orElse("NONE");
        switch (mode.toUpperCase(ENGLISH)) {
            case "NONE" -> {}
            // Hudi compares defaults by identity in this mode and so misses some. We compare their values, as its
            // payload class did before table version 9.
            case "IGNORE_DEFAULTS" -> fill = MergeRules.Fill.DEFAULTS;
            case "FILL_UNAVAILABLE" ->
                properties
                        .get(MERGE_PROPERTY + "hoodie.write.partial.update.unavailable.value")
                        .ifPresent(value -> {
                            fill = MergeRules.Fill.UNAVAILABLE;
                            unavailableValue = value;
                        });
            default -> unsupported = Optional.of("the partial update mode " + mode);
        }
    }

    private void applyPayload(String payload) {
        switch (payload) {
            case MODEL + "DefaultHoodieRecordPayload", MODEL + "EventTimeAvroPayload" -> {}
            case MODEL + "OverwriteWithLatestAvroPayload",
                    "org.apache.hudi.OverwriteWithLatestAvroPayload",
                    MODEL + "HoodieAvroPayload" -> orderingFields = List.of();
            case MODEL + "PartialUpdateAvroPayload" -> {
                ordering = MergeRules.Ordering.VALUES_EXCEPT_DELETES;
                fill = MergeRules.Fill.NULLS;
            }
            case MODEL + "OverwriteNonDefaultsWithLatestAvroPayload" -> {
                orderingFields = List.of();
                fill = MergeRules.Fill.DEFAULTS;
            }
            case MODEL + "AWSDmsAvroPayload", "org.apache.hudi.payload.AWSDmsAvroPayload" -> {
                orderingFields = List.of();
                addMarker("Op", "D", "d");
            }
            case MODEL + "debezium.PostgresDebeziumAvroPayload" -> {
                orderingFields = List.of("_event_lsn");
                ordering = MergeRules.Ordering.VALUES_EXCEPT_DELETE_BLOCKS;
                fill = MergeRules.Fill.UNAVAILABLE;
                addMarker(DEBEZIUM_OPERATION, "d", "D");
            }
            case MODEL + "debezium.MySqlDebeziumAvroPayload" -> {
                orderingFields = List.of("_event_seq");
                ordering = MergeRules.Ordering.BINLOG_POSITION;
                addMarker(DEBEZIUM_OPERATION, "d", "D");
            }
            default -> payloadClass = Optional.of(payload);
        }
    }

    private void addMarker(String field, String... values) {
        ColumnReference.find(schema, field)
                .filter(column -> !column.type().nested())
                .ifPresent(column -> deleteMarkers.add(new MergeRules.DeleteMarker(column, List.of(values))));
    }
}
