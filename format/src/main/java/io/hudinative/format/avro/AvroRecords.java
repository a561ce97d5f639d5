/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.avro;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Primitives;
import jakarta.annotation.Nullable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/**
 * Writes a Java record as an Avro container, the form of Hudi's plans and commit metadata. The schema follows from the
 * record's components. Hudi resolves it against its own by name, so a record must have Hudi's name, and may leave out
 * every field that has a default there.
 */
public final class AvroRecords {
    private static final String NAMESPACE = "org.apache.hudi.avro.model";

    private AvroRecords() {}

    public static byte[] container(Record value) {
        Schema schema = schemaOf(value.getClass(), new HashMap<>());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            out.create(schema, bytes).append((GenericRecord) generic(value, schema));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static Schema schemaOf(java.lang.reflect.Type type, Map<Class<?>, Schema> records) {
        if (type instanceof ParameterizedType container) {
            Schema item = schemaOf(List.of(container.getActualTypeArguments()).getLast(), records);
            if (container.getRawType() == Optional.class) {
                return Schema.createUnion(Schema.create(Schema.Type.NULL), item);
            }
            return container.getRawType() == Map.class ? Schema.createMap(item) : Schema.createArray(item);
        }
        Class<?> plain = (Class<?>) type;
        if (!plain.isRecord()) {
            return Schema.create(
                    Schema.Type.valueOf(Primitives.unwrap(plain).getSimpleName().toUpperCase(ENGLISH)));
        }
        if (!records.containsKey(plain)) {
            List<Schema.Field> fields = Stream.of(plain.getRecordComponents())
                    .map(component ->
                            new Schema.Field(component.getName(), schemaOf(component.getGenericType(), records)))
                    .toList();
            records.put(plain, Schema.createRecord(plain.getSimpleName(), null, NAMESPACE, false, fields));
        }
        return records.get(plain);
    }

    /** Converts a value to the untyped form that Avro's writer takes. */
    @Nullable
    private static Object generic(Object value, Schema schema) {
        return switch (value) {
            case Optional<?> optional ->
                optional.map(present -> generic(present, schema.getTypes().getLast()))
                        .orElse(null);
            case List<?> items -> Lists.transform(items, item -> generic(item, schema.getElementType()));
            case Map<?, ?> entries -> Maps.transformValues(entries, entry -> generic(entry, schema.getValueType()));
            case Record record -> {
                GenericRecord fields = new GenericData.Record(schema);
                for (RecordComponent component : record.getClass().getRecordComponents()) {
                    try {
                        fields.put(
                                component.getName(),
                                generic(
                                        component.getAccessor().invoke(record),
                                        schema.getField(component.getName()).schema()));
                    } catch (ReflectiveOperationException e) {
                        throw new LinkageError(e.getMessage(), e);
                    }
                }
                yield fields;
            }
            default -> value;
        };
    }
}
