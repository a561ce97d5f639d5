/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.table.RecordKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * How a table's writers place records in buckets. These are write options, so the table rarely records them itself.
 *
 * @param count of buckets in a partition, where the options give one
 * @param partitionCounts {@code regex,count;...} for partitions with another count, or empty
 * @param hashFields empty for the record key's fields
 */
public record BucketOptions(
        boolean consistentHashing, OptionalInt count, String partitionCounts, List<String> hashFields) {
    private static final String TYPE = "hoodie.index.type";
    private static final String FLINK_TYPE = "index.type";
    private static final int FLINK_DEFAULT_COUNT = 4;
    private static final String ENGINE = "hoodie.index.bucket.engine";
    private static final String COUNT = "hoodie.bucket.index.num.buckets";
    static final String PARTITION_COUNTS = "hoodie.bucket.index.partition.expressions";
    public static final String HASH_FIELDS = "hoodie.bucket.index.hash.field";

    /** The options that are read. Hudi has more that begin with {@code hoodie.bucket.index}. */
    public static final List<String> USED = List.of(TYPE, FLINK_TYPE, ENGINE, COUNT, PARTITION_COUNTS, HASH_FIELDS);

    /** Parses a writer's options, and returns empty unless they describe a bucket index. */
    public static Optional<BucketOptions> of(Map<String, String> options) {
        TableProperties properties = new TableProperties(Maps.transformValues(options, String::strip));
        if (!properties.get(TYPE, FLINK_TYPE).orElse("").equalsIgnoreCase("BUCKET")) {
            return Optional.empty();
        }
        Optional<Integer> count = properties
                .get(COUNT)
                .map(Ints::tryParse)
                .filter(number -> number > 0)
                .or(() -> properties.get(FLINK_TYPE).map(_ -> FLINK_DEFAULT_COUNT));
        return Optional.of(new BucketOptions(
                properties.get(ENGINE).orElse("").equalsIgnoreCase("CONSISTENT_HASHING"),
                count.map(OptionalInt::of).orElse(OptionalInt.empty()),
                properties.get(PARTITION_COUNTS).orElse(""),
                properties.list(HASH_FIELDS)));
    }

    /** The hash fields in the key's order, if Hudi's text for their values is known. */
    public Optional<List<ColumnReference>> fields(RecordKeys keys) {
        List<ColumnReference> fields = keys.fields().stream()
                .filter(field ->
                        hashFields.isEmpty() || hashFields.stream().anyMatch(field.dottedName()::equalsIgnoreCase))
                .toList();
        return Optional.of(fields)
                .filter(_ -> (hashFields.isEmpty() || fields.size() == hashFields.size())
                        && new RecordKeys(keys.generator(), fields, keys.stored()).plain());
    }

    /** Parses {@code regex,count;...} into each partition pattern with its bucket count. */
    static List<Map.Entry<Pattern, Integer>> parseRules(String rules) {
        List<Map.Entry<Pattern, Integer>> parsed = new ArrayList<>();
        try {
            for (String rule : Splitter.on(';').trimResults().omitEmptyStrings().split(rules)) {
                int comma = rule.lastIndexOf(',');
                Pattern pattern = Pattern.compile(rule.substring(0, comma).strip());
                parsed.add(Map.entry(
                        pattern, Integer.valueOf(rule.substring(comma + 1).strip())));
            }
            return parsed;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new MalformedException("a bucket rule is not of the form regex,count", e);
        }
    }

    public static boolean isOption(String key) {
        return key.equals(TYPE)
                || key.equals(FLINK_TYPE)
                || key.equals(ENGINE)
                || key.startsWith("hoodie.bucket.index.");
    }

    /** Rejects options that an operator has mistyped, with a message that names the option. */
    public static void check(Map<String, String> options) {
        options.keySet()
                .forEach(key ->
                        checkArgument(isOption(key), "%s is not a bucket option, such as %s or %s", key, TYPE, COUNT));
        String type = options.getOrDefault(TYPE, "BUCKET").strip();
        checkArgument(
                type.matches("[A-Za-z_]+"),
                "%s must be one of Hudi's index types, such as BUCKET, but is '%s'",
                TYPE,
                type);
        String count = options.getOrDefault(COUNT, "1").strip();
        checkArgument(
                requireNonNullElse(Ints.tryParse(count), 0) > 0,
                "%s must be a positive number, but is %s",
                COUNT,
                count);
        try {
            parseRules(options.getOrDefault(PARTITION_COUNTS, ""));
        } catch (MalformedException e) {
            throw new IllegalArgumentException(PARTITION_COUNTS + ": " + e.getMessage(), e);
        }
        String engine = options.getOrDefault(ENGINE, "SIMPLE").strip().toUpperCase(ENGLISH);
        checkArgument(
                engine.equals("SIMPLE") || engine.equals("CONSISTENT_HASHING"),
                "%s must be SIMPLE or CONSISTENT_HASHING, but is %s",
                ENGINE,
                engine);
    }

    /** Hudi parses the values back out of the record key, and each release in its own way where they are not plain. */
    public static boolean plain(List<String> values) {
        return values.stream()
                .noneMatch(value ->
                        value.isEmpty() || value.startsWith("__") || value.contains(",") || value.contains(":"));
    }
}
