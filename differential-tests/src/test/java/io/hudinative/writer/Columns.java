/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.trino.spi.Page;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/** A table's schema at one time. */
public record Columns(Map<Column, ValueType> types) {
    private static final String DELETE_MARKER = "_hoodie_is_deleted";

    public Columns {
        types = Maps.immutableEnumMap(types);
    }

    /** Returns the schema with a column added or promoted to the type. */
    public Columns with(Column column, ValueType type) {
        return new Columns(ImmutableMap.<Column, ValueType>builder()
                .putAll(types)
                .put(column, type)
                .buildKeepingLast());
    }

    public List<Column> list() {
        return List.copyOf(types.keySet());
    }

    public ValueType type(Column column) {
        return types.get(column);
    }

    Schema avroSchema() {
        SchemaBuilder.FieldAssembler<Schema> fields =
                SchemaBuilder.record("row").fields().optionalBoolean(DELETE_MARKER);
        types.forEach((column, type) -> {
            Schema value = column.nested()
                    ? SchemaBuilder.record(column.fieldName())
                            .fields()
                            .name(Column.NESTED_FIELD)
                            .type(type.avroSchema())
                            .noDefault()
                            .endRecord()
                    : type.avroSchema();
            fields.name(column.fieldName()).type().optional().type(value);
        });
        return fields.endRecord();
    }

    GenericRecord toAvro(Schema schema, Row row, boolean deleted) {
        GenericRecord record = new GenericData.Record(schema);
        record.put(DELETE_MARKER, deleted);
        row.ranks().forEach((column, rank) -> {
            if (column.nested()) {
                GenericRecord struct = new GenericData.Record(
                        schema.getField(column.fieldName()).schema().getTypes().getLast());
                struct.put(0, type(column).avroValue(rank));
                record.put(column.fieldName(), struct);
            } else {
                record.put(column.fieldName(), type(column).avroValue(rank));
            }
        });
        return record;
    }

    Row fromAvro(GenericRecord record) {
        Map<Column, Integer> ranks = new EnumMap<>(Column.class);
        types.forEach((column, type) -> Optional.ofNullable(record.get(column.fieldName()))
                .map(value -> value instanceof GenericRecord struct ? struct.get(0) : value)
                .map(value -> value instanceof LocalDate date ? date.toEpochDay() : value)
                .ifPresent(value -> ranks.put(column, type.rankOfAvro(value.toString()))));
        return new Row(ranks);
    }

    public List<Row> fromTrino(List<Column> channels, Page page) {
        List<Row> rows = new ArrayList<>();
        for (int position = 0; position < page.getPositionCount(); position++) {
            Map<Column, Integer> ranks = new EnumMap<>(Column.class);
            for (int channel = 0; channel < channels.size(); channel++) {
                Column column = channels.get(channel);
                if (!page.getBlock(channel).isNull(position)) {
                    ranks.put(column, type(column).rankOfTrino(page.getBlock(channel), position));
                }
            }
            rows.add(new Row(ranks));
        }
        return rows;
    }
}
