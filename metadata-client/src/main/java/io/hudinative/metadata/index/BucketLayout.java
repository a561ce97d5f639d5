/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.SizeOf.estimatedSizeOf;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.XXHash32;

/**
 * Tells which file group holds a key in a table with a bucket index, where a hash of the key picks the group. The
 * bucket count can be fixed, depend on the partition, or come from a ring of consistent hashing.
 */
public final class BucketLayout {
    private static final CacheType<Key, Counts> COUNTS = new CacheType<>(
            "bucketCounts",
            (key, counts) ->
                    estimatedSizeOf(key.scope()) + 1000L * counts.rules().size());
    private static final CacheType<Key, Ring> RINGS_BY_SLICES =
            new CacheType<>("bucketRings", (_, ring) -> 120L * ring.nodes().size());
    private static final String PARTITION_COUNTS = ".hoodie/.bucket_index/partition_bucket_index_meta/configs";
    public static final String RINGS = ".hoodie/.bucket_index/consistent_hashing_metadata";
    private static final int MAX_FILE_BYTES = 16 << 20;
    private static final int BUCKET_DIGITS = 8;

    private final TableAccess table;
    private final Timeline timeline;
    private final BucketOptions options;
    private final Supplier<Counts> counts = Suppliers.memoize(this::loadCounts);

    private record CountRules(String rule, String expressions, int defaultBucketNumber) {}

    private record Counts(Optional<Integer> fallback, List<Map.Entry<Pattern, Integer>> rules) {}

    private record RingNode(int value, String fileIdPrefix) {}

    private record Ring(List<RingNode> nodes) {}

    private record Key(String scope, HashCode content) {}

    public BucketLayout(TableAccess table, Timeline timeline, BucketOptions options) {
        this.table = table;
        this.timeline = timeline;
        this.options = options;
    }

    /**
     * Returns the bucket number with which a file id begins, such as 3 for {@code 00000003-...}, or a negative number
     * if it has none.
     */
    public static int bucketOf(String fileId) {
        return fileId.length() > BUCKET_DIGITS && fileId.charAt(BUCKET_DIGITS) == '-'
                ? requireNonNullElse(Ints.tryParse(fileId.substring(0, BUCKET_DIGITS)), -1)
                : -1;
    }

    /** @param listHash Java's hash code of the list of the hash fields' values as text */
    public static int bucket(int listHash, int count) {
        return (listHash & Integer.MAX_VALUE) % count;
    }

    /** The bucket count of a simple index, if it is the same in every partition. */
    public OptionalInt uniformCount() {
        return options.consistentHashing() || counts.get().fallback().isPresent()
                ? OptionalInt.empty()
                : options.count();
    }

    /**
     * One partition's buckets, each known by a name.
     *
     * @param rule a text that is the same for two layouts only if they place every row alike
     * @param ofValues takes the hash fields' values as text
     */
    public record Buckets(String rule, Function<List<String>, String> ofValues, UnaryOperator<String> ofFileId) {}

    /** Returns the partition's buckets, or empty if its file ids do not fit the options, which must then be wrong. */
    public Optional<Buckets> of(PartitionSlices partition) {
        List<String> fileIds = Lists.transform(partition.slices(), FileSlice::fileId);
        if (options.consistentHashing()) {
            List<RingNode> nodes = ring(partition).nodes();
            Set<String> known = nodes.stream().map(RingNode::fileIdPrefix).collect(toImmutableSet());
            if (!fileIds.stream().map(BucketLayout::prefixOf).allMatch(known::contains) || nodes.isEmpty()) {
                return Optional.empty();
            }
            return Optional.of(new Buckets(
                    Hashing.murmur3_128().hashUnencodedChars(nodes.toString()).toString(),
                    row -> owner(nodes, row),
                    BucketLayout::prefixOf));
        }
        int count = counts.get().rules().stream()
                .filter(rule -> rule.getKey().matcher(partition.partition()).find())
                .map(Map.Entry::getValue)
                .findFirst()
                .or(counts.get()::fallback)
                .orElse(options.count().orElse(0));
        if (count <= 0
                || !fileIds.stream().map(BucketLayout::bucketOf).allMatch(bucket -> bucket >= 0 && bucket < count)) {
            return Optional.empty();
        }
        return Optional.of(new Buckets(
                Integer.toString(count),
                row -> Integer.toString(bucket(row.hashCode(), count)),
                fileId -> Integer.toString(bucketOf(fileId))));
    }

    private static String prefixOf(String fileId) {
        return fileId.substring(0, Math.max(0, fileId.lastIndexOf('-')));
    }

    private static String owner(List<RingNode> nodes, List<String> row) {
        byte[] bytes = String.join("", row).getBytes(UTF_8);
        XXHash32 hasher = new XXHash32();
        hasher.update(bytes, 0, bytes.length);
        int hash = (int) hasher.getValue() & Integer.MAX_VALUE;
        return nodes.stream()
                .filter(node -> node.value() >= hash)
                .findFirst()
                .orElse(nodes.getFirst())
                .fileIdPrefix();
    }

    private Ring ring(PartitionSlices partition) {
        String folder = StoredFile.join(RINGS, partition.partition()).replaceFirst("/$", "");
        return table.cache(RINGS_BY_SLICES)
                .get(
                        new Key(table.storage().cacheScope(), partition.contentKey()),
                        () -> newest(folder, ".hashing_meta", BucketLayout::parseRing)
                                .orElse(new Ring(List.of())));
    }

    private static Ring parseRing(Slice content) {
        List<RingNode> nodes = Json.parse(content, Ring.class).nodes();
        checkFormat(
                nodes != null && nodes.stream().allMatch(node -> node != null && node.fileIdPrefix() != null),
                "it lists no buckets");
        return new Ring(nodes.stream().sorted(comparingInt(RingNode::value)).toList());
    }

    /**
     * Loads the bucket counts of single partitions. Hudi records them in the table only on some write paths, and the
     * configured options stand in otherwise.
     */
    private Counts loadCounts() {
        Counts recorded = recordedCounts();
        return recorded.fallback().isPresent() || options.partitionCounts().isEmpty()
                ? recorded
                : table.parse(
                        BucketOptions.PARTITION_COUNTS,
                        () -> new Counts(
                                Optional.of(options.count().orElse(0)),
                                BucketOptions.parseRules(options.partitionCounts())));
    }

    private Counts recordedCounts() {
        Key key = new Key(table.storage().cacheScope(), timeline.fingerprint());
        Counts none = new Counts(Optional.empty(), List.of());
        return table.cache(COUNTS)
                .get(
                        key,
                        () -> newest(PARTITION_COUNTS, ".hashing_config", BucketLayout::parseCounts)
                                .orElse(none));
    }

    private static Counts parseCounts(Slice content) {
        CountRules config = Json.parse(content, CountRules.class);
        checkFormat("regex".equalsIgnoreCase(config.rule()), "its rule is not regex");
        return new Counts(
                Optional.of(config.defaultBucketNumber()),
                BucketOptions.parseRules(Strings.nullToEmpty(config.expressions())));
    }

    /**
     * Parses the folder's newest valid file. Each is named for the instant that makes it valid, and the first has an
     * instant of zeros.
     */
    private <T> Optional<T> newest(String folder, String extension, Function<Slice, T> parser) {
        return table.storage().list(folder).stream()
                .filter(file -> file.folder().equals(folder) && file.name().endsWith(extension))
                .filter(file -> {
                    InstantTime time =
                            InstantTime.of(file.name().substring(0, file.name().length() - extension.length()));
                    return time.initial() || timeline.committed().contains(time);
                })
                .max(comparing(StoredFile::name))
                .map(file -> table.parse(file, MAX_FILE_BYTES, parser));
    }
}
