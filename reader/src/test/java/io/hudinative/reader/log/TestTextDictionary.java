/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestTextDictionary {
    @ParameterizedTest
    @CsvSource({
        "4, false, true",
        "4, true, true",
        "1, true, true",
        "0, true, true",
        "1000, false, false",
        "1000, true, false"
    })
    void keepsEveryValue(int distinct, boolean nulls, boolean encoded) {
        Random random = new Random(distinct);
        List<String> texts = Stream.generate(() ->
                        distinct == 0 || (nulls && random.nextBoolean()) ? null : "x".repeat(random.nextInt(distinct)))
                .limit(2000)
                .toList();
        VariableWidthBlockBuilder builder = VARCHAR.createBlockBuilder(null, texts.size());
        texts.forEach(text -> TypeUtils.writeNativeValue(VARCHAR, builder, text == null ? null : utf8Slice(text)));

        Block block = TextDictionary.encodeIfFew(builder.buildValueBlock());

        assertThat(block instanceof VariableWidthBlock).isNotEqualTo(encoded);
        assertThat(IntStream.range(0, texts.size()).mapToObj(position -> VARCHAR.getObjectValue(block, position)))
                .containsExactlyElementsOf(texts);
    }
}
