/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.hudinative.metadata.encoding.ByteCursor;
import io.hudinative.metadata.schema.HudiField;
import io.hudinative.metadata.schema.HudiType;
import io.hudinative.metadata.schema.TrinoTypes;
import io.hudinative.reader.evolution.ColumnBinding;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/** Decodes Avro records into the columns that a query uses. It skips other fields, and stops after the last in use. */
public final class RecordDecoder {
    private static final int SKIP = -1;

    private final List<ColumnBinding> bindings;
    private final ValueDecoder[] steps;
    private final int[] channels;
    // Two columns can come from one field, as two parts of a struct do.
    private final boolean[] sameField;
    private final BlockBuilder[] builders;
    private int count;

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
        int fieldCount = channelsByField.isEmpty() ? 0 : Collections.max(channelsByField.keySet()) + 1;
        int stepCount =
                fieldCount + channelsByField.size() - channelsByField.keySet().size();
        this.steps = new ValueDecoder[stepCount];
        this.channels = new int[stepCount];
        this.sameField = new boolean[stepCount];
        int step = 0;
        for (int field = 0; field < fieldCount; field++) {
            List<Integer> targets = channelsByField.containsKey(field) ? channelsByField.get(field) : List.of(SKIP);
            for (int channel : targets) {
                Optional<HudiType> type = channel == SKIP
                        ? Optional.empty()
                        : bindings.get(channel).stored().map(HudiField::type);
                steps[step] = new ValueDecoder(schema.getFields().get(field).schema(), type);
                channels[step] = channel;
                sameField[step++] = channel != targets.getFirst();
            }
        }
    }

    public void decode(ByteCursor in) {
        int fieldStart = 0;
        for (int step = 0; step < steps.length; step++) {
            if (channels[step] == SKIP) {
                steps[step].skip(in);
                continue;
            }
            if (sameField[step]) {
                in.reset(in.bytes(), fieldStart, in.limit());
            }
            fieldStart = in.position();
            steps[step].decode(in, builders[channels[step]]);
        }
        count++;
    }

    public int count() {
        return count;
    }

    /** The records decoded since the last call, in the table's types. */
    public Page flush() {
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
