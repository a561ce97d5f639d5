/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.reader.evolution.ColumnBinding;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import org.apache.avro.Schema;

/**
 * Decodes Avro records into the columns that a query uses. Other fields are skipped, and fields after the last one in
 * use are not looked at.
 */
public final class RecordDecoder {

    private final List<ColumnBinding> bindings;
    private final Step[] steps;
    private final BlockBuilder[] builders;
    private final RecordBatch batch = new RecordBatch();
    private final int[] fieldStarts = new int[batch.positions.length];
    private int count;

    /**
     * Decodes one column.
     *
     * @param gap skips the unused fields before this one. It is null if the step reads the previous step's field again,
     *     as happens when a query uses two subfields of one struct
     */
    private record Step(@Nullable FieldSkipper gap, ValueDecoder value, int channel) {}

    public RecordDecoder(Schema schema, List<ColumnBinding> bindings, int expectedRecords) {
        this.bindings = bindings;
        this.builders = new BlockBuilder[bindings.size()];
        ListMultimap<Integer, Integer> channelsByField = ArrayListMultimap.create();
        for (int channel = 0; channel < bindings.size(); channel++) {
            Optional<HudiField> stored = bindings.get(channel).stored();
            if (stored.isPresent()) {
                channelsByField.put(schema.getField(stored.get().name()).pos(), channel);
                builders[channel] = TrinoTypes.of(stored.get().type()).createBlockBuilder(null, expectedRecords);
            }
        }
        List<Step> plan = new ArrayList<>();
        int next = 0;
        for (int field : new TreeSet<>(channelsByField.keySet())) {
            for (int channel : channelsByField.get(field)) {
                FieldSkipper skipper = next > field
                        ? null
                        : new FieldSkipper(schema.getFields().subList(next, field));
                Optional<HudiType> type = bindings.get(channel).stored().map(HudiField::type);
                plan.add(new Step(
                        skipper, new ValueDecoder(schema.getFields().get(field).schema(), type), channel));
                next = field + 1;
            }
        }
        this.steps = plan.toArray(Step[]::new);
    }

    /** Adds a record. Decoding is deferred, so the record's bytes must not change until the next {@link #flush}. */
    public void decode(ByteCursor record) {
        while (!batch.tryAdd(record)) {
            decodeBatch();
        }
        count++;
    }

    private void decodeBatch() {
        for (Step step : steps) {
            if (step.gap() == null) {
                System.arraycopy(fieldStarts, 0, batch.positions, 0, batch.size);
            } else {
                step.gap().skip(batch);
                System.arraycopy(batch.positions, 0, fieldStarts, 0, batch.size);
            }
            step.value().decode(batch, builders[step.channel()]);
        }
        batch.size = 0;
    }

    public int count() {
        return count;
    }

    /** Returns the records that were added since the last call, converted to the table's types. */
    public Page flush() {
        decodeBatch();
        Block[] blocks = new Block[builders.length];
        for (int channel = 0; channel < blocks.length; channel++) {
            ColumnBinding binding = bindings.get(channel);
            if (builders[channel] == null) {
                blocks[channel] = Blocks.constant(binding.whenAbsent(), count);
            } else {
                blocks[channel] = binding.finish(builders[channel].build());
                builders[channel] = builders[channel].newBlockBuilderLike(null);
            }
        }
        Page page = new Page(count, blocks);
        count = 0;
        return page;
    }
}
