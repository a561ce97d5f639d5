/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.schema.MessageType;

/**
 * The optional text columns of a file that need not be encoded row by row. Hudi's meta columns would otherwise take a
 * third of a write's time.
 *
 * @param constants the one value of each such column
 * @param copies for a column, the other one that it is expected to repeat, as the record key repeats a lone key column
 */
public record KnownColumns(Map<String, String> constants, Map<String, String> copies) {
    public static final KnownColumns NONE = new KnownColumns(Map.of(), Map.of());

    Set<String> names() {
        return Sets.union(constants.keySet(), copies.keySet());
    }

    /** Returns these columns without the copies that differ from their originals in the page. */
    KnownColumns confirmedBy(MessageType schema, Page page) {
        return new KnownColumns(
                constants,
                Map.copyOf(Maps.filterEntries(
                        copies,
                        copy -> schema.getType(copy.getKey()).getRepetition()
                                        == schema.getType(copy.getValue()).getRepetition()
                                && sameTexts(
                                        page.getBlock(schema.getFieldIndex(copy.getKey())),
                                        page.getBlock(schema.getFieldIndex(copy.getValue()))))));
    }

    private static boolean sameTexts(Block copy, Block original) {
        for (int position = 0; position < copy.getPositionCount(); position++) {
            if (copy.isNull(position)
                    || original.isNull(position)
                    || !VARCHAR.getSlice(copy, position).equals(VARCHAR.getSlice(original, position))) {
                return false;
            }
        }
        return true;
    }
}
