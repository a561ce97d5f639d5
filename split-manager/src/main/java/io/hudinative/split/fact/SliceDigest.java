/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.hash.HashCode;
import io.airlift.slice.Slice;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.fact.Facts;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.fact.KeyClaim;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.Page;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the key indexes ought to say of one slice, worked out from all its merged rows.
 *
 * @param spelled whether the {@link KeyClaim} holds for every row
 * @param values for each column that has a secondary index, its values with their rows' keys
 */
public record SliceDigest(SetDigest keys, boolean spelled, List<SetDigest> values) {
    private static final int KEY_BYTES = 500;
    private static final FactType<Key, SliceDigest> DIGESTS = new FactType<>(
            new CacheType<>(
                    "sliceDigests",
                    (_, digest) -> KEY_BYTES
                            + (1 + digest.values().size()) * digest.keys().retainedBytes()),
            1,
            FactCodec.json(SliceDigest.class));

    private record Key(String scope, HashCode slice, RecordKeys keys, MergeRules rules, List<ColumnReference> indexed) {
        static Key of(FileFacts facts, FileSlice slice, List<ColumnReference> indexed) {
            TableDefinition table = facts.definition();
            return new Key(
                    facts.table().storage().cacheScope(), slice.contentKey(), table.keys(), table.merge(), indexed);
        }
    }

    static SliceDigest of(FileFacts facts, FileSlice slice, List<ColumnReference> indexed) {
        return digests(facts).get(Key.of(facts, slice, indexed), () -> read(facts, slice, indexed));
    }

    /** Records a digest that another node has worked out. */
    void adopt(FileFacts facts, FileSlice slice, List<ColumnReference> indexed) {
        digests(facts).put(Key.of(facts, slice, indexed), this);
    }

    private static Facts<Key, SliceDigest> digests(FileFacts facts) {
        return facts.definition().forMergedFacts(facts.table()).facts(DIGESTS);
    }

    private static SliceDigest read(FileFacts facts, FileSlice slice, List<ColumnReference> indexed) {
        TableDefinition table = facts.definition();
        KeyClaim claim = new KeyClaim(table);
        AtomicBoolean spelled = new AtomicBoolean(table.keys().derivable());
        List<ColumnReference> keyColumns =
                spelled.get() ? claim.columns() : List.of(table.column(MetaColumns.RECORD_KEY));
        SetDigest keys = new SetDigest();
        List<SetDigest> values =
                Stream.generate(SetDigest::new).limit(indexed.size()).toList();
        int[] indexedChannels = IntStream.range(keyColumns.size(), keyColumns.size() + indexed.size())
                .toArray();
        facts.rows().visitMerged(slice, ImmutableList.copyOf(Iterables.concat(keyColumns, indexed)), page -> {
            spelled.set(spelled.get() && claim.holdsForAll(page));
            Page indexedValues = page.getColumns(indexedChannels);
            for (int position = 0; position < page.getPositionCount(); position++) {
                Slice key = VARCHAR.getSlice(page.getBlock(keyColumns.size() - 1), position);
                keys.add(key);
                List<String> texts = RecordKeys.plainTexts(indexed, indexedValues, position);
                for (int column = 0; column < texts.size(); column++) {
                    if (texts.get(column) != null) {
                        values.get(column).add(texts.get(column), key);
                    }
                }
            }
        });
        return new SliceDigest(keys, spelled.get(), values);
    }
}
