/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.evolution.DeclaredDefaults;
import io.hudinative.reader.evolution.ValueText;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Combines the versions of a row under partial updates. Each top-level column takes its value from the first version in
 * the patch's chain that has one. For example, if an update sets only {@code fare}, the other columns come from the
 * base row.
 */
record FillPatcher(MergeRules rules, MergeRules.Fill fill, List<ColumnReference> columns) implements RowPatcher {

    /**
     * Returns whole top-level columns even where the query wants a subfield, because only a null struct is filled from
     * another version. A null inside a struct counts as a value.
     */
    @Override
    public List<ColumnReference> sourceColumns() {
        return columns.stream().map(column -> ColumnReference.of(column.root())).toList();
    }

    @Override
    public List<PatchedRows> patch(PatchSources sources) {
        Block[] blocks = IntStream.range(0, columns.size())
                .mapToObj(channel -> patch(sources, channel))
                .toArray(Block[]::new);
        return List.of(new PatchedRows(new Page(sources.batch().length, blocks), Ints.asList(sources.batch())));
    }

    private Block patch(PatchSources sources, int channel) {
        ColumnReference column = columns.get(channel);
        Patches patches = sources.patches();
        Type type = TrinoTypes.of(column.root().type());
        Optional<Block> placeholder = placeholder(column.root(), type);
        boolean[] written = new boolean[sources.blocks().size() + 1];
        for (int index = 0; index < written.length; index++) {
            written[index] = index == 0
                    || !sources.blocks().get(index - 1).block().partial()
                    || sources.blocks().get(index - 1).has(column);
        }

        BlockBuilder result = type.createBlockBuilder(null, sources.batch().length);
        for (int patch : sources.batch()) {
            for (int source = patches.start(patch); ; source++) {
                boolean last = source == patches.end(patch) - 1;
                if (last || written[patches.block(source) + 1]) {
                    Block values = sources.page(source).getBlock(channel);
                    int position = sources.position(source);
                    if (last
                            || placeholder.isEmpty()
                            || !isPlaceholder(column.root().type(), type, values, position, placeholder.get())) {
                        Blocks.append(values, position, result);
                        break;
                    }
                }
            }
        }
        return Blocks.dereference(result.build(), column.depth());
    }

    /** Returns the value that means "not written" for this field under the table's fill rule, if there is one. */
    private Optional<Block> placeholder(HudiField field, Type type) {
        return switch (fill) {
            case NONE -> Optional.empty();
            case NULLS -> Optional.of(type.createNullBlock());
            // Hudi never treats a struct as equal to its default, and we may have read only some of its fields.
            case DEFAULTS ->
                Optional.of(DeclaredDefaults.of(field))
                        .filter(value -> value.isNull(0) || !field.type().namedFields());
            case UNAVAILABLE ->
                type.getJavaType() == Slice.class
                        ? Optional.of(TypeUtils.writeNativeValue(type, utf8Slice(rules.unavailableValue())))
                        : Optional.empty();
        };
    }

    private static boolean isPlaceholder(HudiType hudiType, Type type, Block values, int position, Block placeholder) {
        if (values.isNull(position) || placeholder.isNull(0)) {
            return values.isNull(position) && placeholder.isNull(0);
        }
        if (hudiType.nested()) {
            return Blocks.identical(type, values, position, placeholder, 0);
        }
        return type.getJavaType() == Slice.class
                ? type.getSlice(values, position).equals(type.getSlice(placeholder, 0))
                : ValueText.of(hudiType, type, values, position).equals(ValueText.of(hudiType, type, placeholder, 0));
    }
}
