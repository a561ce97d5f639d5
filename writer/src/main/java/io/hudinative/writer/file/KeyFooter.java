/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.file;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.hudinative.commit.file.Bound;
import io.hudinative.format.encoding.BloomFilter;
import io.hudinative.format.type.HudiType;
import io.trino.spi.block.Block;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Collects the bloom filter and the range of a base file's record keys, by which readers and Hudi's writers skip the file. */
final class KeyFooter {
    // The filter's size depends on the number of keys, so keys wait until it is known or has reached its limit.
    private static final int KEYS_OF_LARGEST_FILTER = 640_000;

    private final List<Block> waiting = new ArrayList<>();
    private final RangeCollector range = new RangeCollector(HudiType.STRING);
    private BloomFilter filter;

    void add(Block keys) {
        range.add(keys);
        waiting.add(keys.copyRegion(0, keys.getPositionCount()));
        if (range.range().values() > KEYS_OF_LARGEST_FILTER) {
            addWaiting();
        }
    }

    Map<String, String> entries() {
        addWaiting();
        Map<String, String> entries = new HashMap<>(
                Map.of("org.apache.hudi.bloomfilter", filter.encode(), "hoodie_bloom_filter_type_code", filter.type()));
        range.range().min().ifPresent(key -> entries.put("hoodie_min_record_key", text(key)));
        range.range().max().ifPresent(key -> entries.put("hoodie_max_record_key", text(key)));
        return entries;
    }

    private void addWaiting() {
        filter = filter == null ? BloomFilter.forKeys(range.range().values()) : filter;
        for (Block keys : waiting) {
            for (int position = 0; position < keys.getPositionCount(); position++) {
                filter.add(VARCHAR.getSlice(keys, position));
            }
        }
        waiting.clear();
    }

    private static String text(Bound key) {
        return new String(((Bound.Bytes) key).latin1().getBytes(ISO_8859_1), UTF_8);
    }
}
