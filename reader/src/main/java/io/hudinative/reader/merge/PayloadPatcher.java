/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.AvroTypes;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.avro.RecordDecoder;
import io.hudinative.reader.avro.RecordEncoder;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.payload.PayloadClass;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Merges each key's versions with the table's custom payload class, which is the user's own Java code for combining two
 * Avro records. The calls are the ones that Hudi 1.2 makes, in the same order.
 */
final class PayloadPatcher implements RowPatcher {
    private final ReadContext context;
    private final String partition;
    private final List<ColumnReference> columns;
    private final List<ColumnReference> sourceColumns;
    private final Schema schema;
    private final PayloadClass payload;
    private final Properties properties = new Properties();
    private final GenericDatumReader<GenericRecord> reader;

    /** @param record the row, or null for a delete that has none, such as an entry of a delete block */
    private record Version(@Nullable GenericRecord record, Comparable<?> ordering, EntryKind kind) {}

    PayloadPatcher(ReadContext context, String partition, List<ColumnReference> columns) {
        this.context = context;
        this.partition = partition;
        this.columns = columns;
        TableDefinition table = context.definition();
        TableDefinition.PayloadInput input = table.payloadInput()
                .orElseThrow(() -> context.unsupported("a payload class, but records no Avro schema to give it"));
        this.schema = withMetaFields(AvroSchemas.parse(input.avroSchema()));
        this.reader = new GenericDatumReader<>(schema);
        this.payload = context.payloads()
                .load(
                        table.merge().payloadClass().orElseThrow(),
                        context.table().location());
        this.sourceColumns = Stream.concat(
                        schema.getFields().stream().map(field -> table.column(field.name())),
                        table.merge().orderingFields().stream())
                .toList();
        properties.putAll(input.properties());
        if (!table.merge().orderingFields().isEmpty()) {
            String ordering = table.merge().orderingFields().stream()
                    .map(ColumnReference::dottedName)
                    .collect(joining(","));
            List.of("hoodie.payload.ordering.field", "hoodie.datasource.write.precombine.field")
                    .forEach(key -> properties.putIfAbsent(key, ordering));
        }
    }

    private static Schema withMetaFields(Schema declared) {
        Schema text = Schema.createUnion(Schema.create(Schema.Type.NULL), Schema.create(Schema.Type.STRING));
        List<Schema.Field> fields = new ArrayList<>();
        MetaColumns.STANDARD.forEach(name -> fields.add(new Schema.Field(name, text, "", JsonProperties.NULL_VALUE)));
        declared.getFields().stream()
                .filter(field -> !MetaColumns.STANDARD.contains(field.name()))
                .forEach(field -> fields.add(new Schema.Field(field, field.schema())));
        return Schema.createRecord(declared.getName(), declared.getDoc(), declared.getNamespace(), false, fields);
    }

    @Override
    public List<ColumnReference> sourceColumns() {
        return sourceColumns;
    }

    @Override
    public List<PatchedRows> patch(PatchSources sources) {
        Patches patches = sources.patches();
        // A payload class may return records of a different schema than it was given, so each schema has a decoder.
        Map<Schema, RecordDecoder> decoders = new HashMap<>();
        ListMultimap<Schema, Integer> decoded = ArrayListMultimap.create();
        try {
            for (int patch : sources.batch()) {
                int first = patches.start(patch);
                boolean hasBase = patches.block(first) == LogEntryMerger.BASE;
                Version merged = version(sources, hasBase ? first + 1 : first);
                for (int source = first + (hasBase ? 2 : 1); source < patches.end(patch); source++) {
                    merged = merge(merged, version(sources, source));
                }
                merged = hasBase ? merge(version(sources, first), merged) : insert(merged);
                if (!merged.kind().delete()) {
                    GenericRecord record = requireNonNull(merged.record(), "record is null");
                    decoded.put(record.getSchema(), patch);
                    decoders.computeIfAbsent(record.getSchema(), this::decoder)
                            .decode(new ByteCursor(encode(out ->
                                    new GenericDatumWriter<GenericRecord>(record.getSchema()).write(record, out))));
                }
            }
            return decoders.keySet().stream()
                    .map(written -> new PatchedRows(decoders.get(written).flush(), decoded.get(written)))
                    .toList();
        } catch (TrinoException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw payload.failure(e);
        }
    }

    private Version merge(Version older, Version newer) throws IOException {
        if (older.record() == null
                || older.kind() == EntryKind.PLAIN_DELETE
                || newer.kind() == EntryKind.PLAIN_DELETE) {
            return newer;
        }
        PayloadClass.Result result =
                payload.combine(older.record(), newer.record(), newer.ordering(), schema, properties);
        return switch (result) {
            case PayloadClass.Result.Deleted _ ->
                newer.kind().delete()
                        ? newer
                        : older.kind().delete() ? older : new Version(null, newer.ordering(), EntryKind.VALUED_DELETE);
            case PayloadClass.Result.Ignored _ -> older;
            case PayloadClass.Result.Merged(GenericRecord record) ->
                sameInstance(record, older)
                        ? older
                        : sameInstance(record, newer) ? newer : new Version(record, ordering(record), EntryKind.RECORD);
        };
    }

    private Version insert(Version version) {
        if (version.kind().delete()) {
            return version;
        }
        return switch (payload.insert(version.record(), version.ordering(), schema, properties)) {
            case PayloadClass.Result.Merged(GenericRecord record) ->
                new Version(record, version.ordering(), EntryKind.RECORD);
            case PayloadClass.Result.Deleted _, PayloadClass.Result.Ignored _ ->
                new Version(null, version.ordering(), EntryKind.PLAIN_DELETE);
        };
    }

    @SuppressWarnings("ReferenceEquality") // Hudi tells "unchanged" from "changed" by identity.
    private static boolean sameInstance(GenericRecord record, Version version) {
        return record == version.record();
    }

    private Version version(PatchSources sources, int source) throws IOException {
        Page page = sources.page(source);
        int position = sources.position(source);
        int block = sources.patches().block(source);
        EntryKind kind = sources.patches().kind(source);
        if (block != LogEntryMerger.BASE && sources.blocks().get(block).deletes()) {
            return new Version(null, kind == EntryKind.PLAIN_DELETE ? 0 : deleteOrdering(page, position), kind);
        }
        if (kind == EntryKind.PARTIAL_RECORD) {
            throw context.unsupported("partial log blocks together with a payload class");
        }
        Slice bytes = encode(out -> {
            for (Schema.Field field : schema.getFields()) {
                HudiType type = sourceColumns.get(field.pos()).type();
                RecordEncoder.encode(field.schema(), type, page.getBlock(field.pos()), position, out);
            }
        });
        GenericRecord record = reader.read(null, DecoderFactory.get().binaryDecoder(bytes.getBytes(), null));
        return new Version(record, ordering(record), kind);
    }

    private Comparable<?> ordering(GenericRecord record) {
        List<Comparable<?>> values = new ArrayList<>();
        for (ColumnReference column : context.definition().merge().orderingFields()) {
            GenericRecord parent = record;
            for (HudiField field : column.path().subList(0, column.depth())) {
                parent = parent == null ? null : (GenericRecord) parent.get(field.name());
            }
            values.add(
                    parent != null && parent.get(column.path().getLast().name()) instanceof Comparable<?> value
                            ? value
                            : 0);
        }
        return payload.orderingValue(values);
    }

    /** Returns a delete's ordering value, in the Java types that Avro uses for the same fields of a record. */
    private Comparable<?> deleteOrdering(Page page, int position) throws IOException {
        List<Comparable<?>> values = new ArrayList<>();
        for (int channel = schema.getFields().size(); channel < sourceColumns.size(); channel++) {
            ColumnReference column = sourceColumns.get(channel);
            Schema fieldSchema = schema;
            for (HudiField field : column.path()) {
                fieldSchema = AvroTypes.branches(
                                fieldSchema.getField(field.name()).schema())
                        .getFirst();
            }
            Schema leaf = fieldSchema;
            Block block = page.getBlock(channel);
            if (block.isNull(position)) {
                values.add(0);
                continue;
            }
            Slice bytes = encode(out -> RecordEncoder.encode(leaf, column.type(), block, position, out));
            values.add(new GenericDatumReader<Comparable<?>>(leaf)
                    .read(null, DecoderFactory.get().binaryDecoder(bytes.getBytes(), null)));
        }
        return payload.orderingValue(values);
    }

    private RecordDecoder decoder(Schema written) {
        // The payload class was given records of the current schema, so no renames need to be undone.
        TableDefinition table = context.definition().withoutHistory();
        return new RecordDecoder(
                written,
                new ColumnBinder(table, partition, InstantTime.BEGINNING, AvroTypes.of(written), LegacyCalendar.NONE)
                        .bind(columns),
                1024);
    }

    private interface Writer {
        void write(Encoder out) throws IOException;
    }

    private static Slice encode(Writer writer) throws IOException {
        DynamicSliceOutput bytes = new DynamicSliceOutput(256);
        writer.write(EncoderFactory.get().directBinaryEncoder(bytes, null));
        return bytes.slice();
    }
}
