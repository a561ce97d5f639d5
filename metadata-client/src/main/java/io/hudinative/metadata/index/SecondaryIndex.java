/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.TableDefinition;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/** Maps the values of one column to the record keys of the rows that have them. */
public record SecondaryIndex(MetadataTable metadata, String partition) {
    public static final String PREFIX = "secondary_index_";

    // The index holds values as text, and writers print the values of other types in different ways.
    public static final Set<HudiType.Kind> KINDS = Set.of(HudiType.Kind.STRING, HudiType.Kind.INT, HudiType.Kind.LONG);

    private static final class TooManyKeys extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public static Optional<SecondaryIndex> on(MetadataTable metadata, ColumnReference column) {
        return metadata.partitions().stream()
                .filter(partition -> partition.startsWith(PREFIX))
                .filter(partition -> metadata.definition(partition)
                        .filter(index -> index.sourceFields().equals(List.of(column.dottedName()))
                                && Set.of("V1", "V2").contains(index.version()))
                        .isPresent())
                .findFirst()
                .map(partition -> new SecondaryIndex(metadata, partition));
    }

    /** The columns that have an index in which values can be looked up. */
    public static List<ColumnReference> usableColumns(MetadataTable metadata, TableDefinition table) {
        return metadata.partitions().stream()
                .filter(partition -> partition.startsWith(PREFIX))
                .flatMap(partition -> metadata.definition(partition).stream())
                .flatMap(index -> index.sourceFields().stream())
                .flatMap(name -> ColumnReference.find(table.schema(), name).stream())
                .distinct()
                .filter(column -> KINDS.contains(column.type().kind())
                        && !table.merge().computesValues()
                        && !table.history().altered(column)
                        && !table.partitioning().columns().contains(column)
                        && on(metadata, column).isPresent())
                .toList();
    }

    /**
     * Returns the record keys of the rows with these values, or empty as soon as more than {@code limit} entries are
     * found.
     */
    public Optional<Set<String>> recordKeys(List<String> values, int limit) {
        List<String> prefixes = Lists.transform(values, SecondaryIndex::prefix);
        AtomicInteger entries = new AtomicInteger();
        MetadataTable.RecordMerger<Boolean> live = (_, record) -> {
            if (entries.incrementAndGet() > limit) {
                throw new TooManyKeys();
            }
            return deleted(record) ? null : true;
        };
        List<FileSlice> shards = metadata.shards(partition);
        try {
            Map<String, Boolean> found = routedByValue()
                    ? metadata.route(shards, prefixes, SearchMode.PREFIX, live)
                    : metadata.scan(shards, prefixes, live);
            return Optional.of(found.keySet().stream()
                    .map(entry -> Entry.parse(entry).recordKey())
                    .collect(toImmutableSet()));
        } catch (TooManyKeys _) {
            return Optional.empty();
        }
    }

    /**
     * Streams the entries of one shard, as far as {@link #recordKeys} would find them: each value with a record key.
     */
    public void forEachEntry(FileSlice shard, BiConsumer<String, String> action) {
        List<FileSlice> shards = metadata.shards(partition);
        int number = shards.indexOf(shard);
        boolean routed = routedByValue();
        metadata.forEachRecord(shard, (key, record) -> {
            String text = key.toStringUtf8();
            Entry entry = Entry.parse(text);
            String prefix = prefix(entry.value());
            if (!deleted(record)
                    && text.startsWith(prefix)
                    && (!routed || MetadataTable.shardOf(prefix, shards.size()) == number)) {
                action.accept(entry.value(), entry.recordKey());
            }
        });
    }

    /** Whether all entries of a value lie in one shard, as they do in version 2 of the index. */
    public boolean routedByValue() {
        return metadata.definition(partition).orElseThrow().version().equals("V2");
    }

    private static boolean deleted(AvroValue record) {
        return record.field("SecondaryIndexMetadata").field("isDeleted").isTrue();
    }

    /** Returns the start of the keys of a value's entries. Hudi spells a null as the character zero. */
    public static String prefix(@Nullable String value) {
        return (value == null ? "\0" : escape(value).replace("\0", "\\\0")) + "$";
    }

    /** Returns the key of the entry that says that a row has a value. */
    public static String entryKey(@Nullable String value, String recordKey) {
        return prefix(value) + escape(recordKey).replace("\0", "\\\0");
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("$", "\\$");
    }

    /**
     * An entry's key is {@code value$recordKey}, with a backslash before each {@code $} or backslash in either part.
     */
    private record Entry(String value, String recordKey) {
        static Entry parse(String text) {
            int end = 0;
            while (end < text.length() && text.charAt(end) != '$') {
                end += text.charAt(end) == '\\' ? 2 : 1;
            }
            return new Entry(unescape(text, 0, end), unescape(text, end + 1, text.length()));
        }

        private static String unescape(String text, int start, int end) {
            String part = text.substring(Math.min(start, text.length()), Math.min(end, text.length()));
            return part.contains("\\") ? part.replaceAll("(?s)\\\\(.?)", "$1") : part;
        }
    }
}
