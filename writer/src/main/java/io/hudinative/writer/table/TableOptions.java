/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.table;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.index.IndexType;
import io.hudinative.commit.index.NewIndexes;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.format.encoding.Json;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.writer.plan.TrinoOptions;
import io.hudinative.writer.plan.WritePlan;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says what goes into the hoodie.properties of a table that Trino writes. Spark takes all of it for options of its own. */
public final class TableOptions {
    /** The table's comment as a JSON string, in a catalog that has no other place for it. */
    public static final String COMMENT = "trino.comment";

    private static final String MERGE_MODE = "hoodie.record.merge.mode";
    private static final String MERGE_STRATEGY = "hoodie.record.merge.strategy.id";

    // These describe the table's layout or state. They follow from the table properties, and cannot be set as options.
    private static final Pattern RESERVED = Pattern.compile(
            "hoodie\\.(table\\.(name|type|version|initial\\.version|checksum|format|recordkey\\.fields|ordering\\.fields|precombine\\.field|partition\\.fields"
                    + "|metadata\\..*|index\\.defs\\.path|create\\.schema|timeline\\.timezone|base\\.file\\.format|multiple\\..*|partition_extractor_class)"
                    + "|database\\.name|timeline\\..*|archivelog\\.folder|populate\\.meta\\.fields|bootstrap\\..*|partition\\.metafile\\..*|index\\.type|bucket\\.index\\.num\\.buckets"
                    + "|datasource\\.write\\.(drop\\.partition\\.columns|recordkey\\.field|partitionpath\\.field|precombine\\.field|table\\..*)|write\\.concurrency\\.mode"
                    + "|clean\\.failed\\.writes\\.policy|cleaner\\.policy\\.failed\\.writes|metadata\\.(.*\\.)?enable)|trino\\.(comment|column\\.order)");

    private static final Pattern MERGE_OPTION =
            Pattern.compile(".*(payload\\.class|merge\\.mode|merge\\.strategy\\.id|merger\\.strategy)");

    private TableOptions() {}

    public static boolean isReserved(String key) {
        return RESERVED.matcher(key).matches();
    }

    /** Returns the options under which Spark takes the lock, and leaves other writers' pending commits alone. */
    public static Map<String, String> forSharing(String lockProvider) {
        return Map.of(
                "hoodie.write.concurrency.mode",
                "OPTIMISTIC_CONCURRENCY_CONTROL",
                "hoodie.clean.failed.writes.policy",
                "LAZY",
                "hoodie.cleaner.policy.failed.writes",
                "LAZY",
                LockKeys.PROVIDER,
                lockProvider);
    }

    /** Returns those of a table's options that a writer needs in order to share it, without the secrets among them. */
    public static Map<String, String> sharing(Map<String, String> options) {
        return Maps.filterKeys(options, key -> isForSharing(key) && !TableProperties.isSecret(key));
    }

    private static boolean isForSharing(String key) {
        return LockKeys.includes(key) || forSharing("").containsKey(key);
    }

    /** Returns the options that make Spark keep the indexes, and find keys as we do. */
    public static Map<String, String> forIndexes(Set<String> indexes, boolean keyed, boolean bucketed) {
        Map<String, String> options = new HashMap<>();
        Stream.of(ColumnStatsIndex.PARTITION, RecordIndex.PARTITION, FileIndexes.BLOOM_FILTERS)
                .filter(index -> indexes.contains(index) || index.equals(ColumnStatsIndex.PARTITION))
                .forEach(index -> options.put(
                        NewIndexes.enablingOption(index).orElseThrow(), Boolean.toString(indexes.contains(index))));
        if (bucketed) {
            options.put(IndexType.KEY, "BUCKET");
        } else if (keyed) {
            options.putAll(Map.of(
                    IndexType.KEY,
                    indexes.contains(RecordIndex.PARTITION) ? IndexType.RECORD_INDEX : IndexType.GLOBAL_SIMPLE,
                    "hoodie.record.index.update.partition.path",
                    "true",
                    "hoodie.simple.index.update.partition.path",
                    "true"));
        }
        return options;
    }

    /** Returns the properties of a new table, but for its name, its schema and the user's options. */
    static Map<String, String> usual(TableSpec spec, String lockProvider) {
        Set<String> indexes = new TreeSet<>(spec.wantedIndexes());
        indexes.add(FilesIndex.PARTITION);
        indexes.remove(PartitionStatsIndex.PARTITION);
        if (indexes.contains(ColumnStatsIndex.PARTITION)
                && !spec.partitionedBy().isEmpty()) {
            indexes.add(PartitionStatsIndex.PARTITION);
        }
        boolean ordered = !spec.orderingFields().isEmpty();
        boolean simple = spec.partitionedBy().size() == 1 && spec.primaryKey().size() <= 1;
        Map<String, String> values = new HashMap<>(ImmutableMap.<String, String>builder()
                .put("hoodie.table.type", spec.mergeOnRead() ? "MERGE_ON_READ" : "COPY_ON_WRITE")
                .put("hoodie.table.version", "9")
                .put("hoodie.table.initial.version", "9")
                .put("hoodie.table.format", "native")
                .put("hoodie.table.base.file.format", "PARQUET")
                .put("hoodie.table.cdc.enabled", "false")
                .put("hoodie.table.timeline.timezone", "UTC")
                .put("hoodie.timeline.layout.version", "2")
                .put("hoodie.timeline.path", "timeline")
                .put("hoodie.timeline.history.path", "history")
                .put("hoodie.archivelog.folder", "history")
                .put("hoodie.populate.meta.fields", "true")
                .put("hoodie.table.recordkey.fields", spec.exactNames(spec.primaryKey()))
                .put("hoodie.table.ordering.fields", spec.exactNames(spec.orderingFields()))
                .put("hoodie.table.partition.fields", spec.exactNames(spec.partitionedBy()))
                .put(
                        "hoodie.table.keygenerator.type",
                        spec.partitionedBy().isEmpty() ? "NON_PARTITION" : simple ? "SIMPLE" : "COMPLEX")
                .put("hoodie.datasource.write.hive_style_partitioning", "true")
                .put("hoodie.datasource.write.partitionpath.urlencode", "true")
                .put("hoodie.datasource.write.drop.partition.columns", "false")
                .put(MERGE_MODE, ordered ? "EVENT_TIME_ORDERING" : "COMMIT_TIME_ORDERING")
                .put(IndexBuilder.INDEXES, String.join(",", indexes))
                .put(IndexBuilder.DEFINITIONS_KEY, IndexBuilder.DEFINITIONS)
                // Hudi looks for a held lock every few seconds, and would seldom find it free beside short, frequent
                // writes.
                .put("hoodie.write.lock.wait_time_ms_between_retry", "50")
                .put("hoodie.write.lock.client.wait_time_ms_between_retry", "200")
                .put("hoodie.write.lock.client.num_retries", "600")
                .put(TrinoOptions.UPKEEP, "true")
                .putAll(forSharing(lockProvider))
                .putAll(forIndexes(
                        indexes,
                        !spec.primaryKey().isEmpty(),
                        spec.bucketCount().isPresent()))
                .buildOrThrow());
        spec.bucketCount().ifPresent(count -> values.put("hoodie.bucket.index.num.buckets", count.toString()));
        values.values().removeIf(String::isEmpty);
        return values;
    }

    /** Returns the options in which a table differs from a new one of the same description. */
    static Map<String, String> unusual(Snapshot table, Optional<BucketOptions> buckets, TableSpec spec) {
        Map<String, String> usual = usual(spec, "");
        MergeRules merge = table.definition().merge();
        boolean plainMerge = merge.fill() == MergeRules.Fill.NONE
                && merge.ordering() == MergeRules.Ordering.VALUES
                && !merge.computesValues()
                && merge.deleteMarkers().stream()
                        .allMatch(marker -> marker.column().root().name().startsWith("_hoodie"));
        Map<String, String> options = new TreeMap<>(Maps.filterEntries(
                table.properties().values(),
                option -> isOption(option.getKey())
                        && !isReserved(option.getKey())
                        && !option.getValue().isEmpty()
                        && !option.getValue().equals(usual.get(option.getKey()))
                        && !(plainMerge && MERGE_OPTION.matcher(option.getKey()).matches())
                        // A lock belongs to a place and not to a table, and its options may name servers and hold
                        // secrets.
                        && !LockKeys.includes(option.getKey())
                        && !TableProperties.isSecret(option.getKey())));
        if (!plainMerge && !table.properties().hasCompletionTimes()) {
            options.remove("hoodie.compaction.record.merger.strategy");
            options.putAll(Map.of(MERGE_MODE, "CUSTOM", MERGE_STRATEGY, new UUID(0, 0).toString()));
        }
        buckets.filter(index -> !index.hashFields().isEmpty())
                .ifPresent(index -> options.put(BucketOptions.HASH_FIELDS, String.join(",", index.hashFields())));
        return options;
    }

    static boolean isOption(String key) {
        return key.startsWith("hoodie.")
                || Set.of(TrinoOptions.UPKEEP, TrinoOptions.LOGS_ONLY, IndexType.GLOBAL_KEYS)
                        .contains(key);
    }

    /** Fails unless each key is one that a user may set. */
    public static void checkSettable(Set<String> keys) {
        for (String key : keys) {
            TableSpec.require(
                    isOption(key),
                    "extra_properties has the key '%s', but Hudi's options begin with 'hoodie.'".formatted(key));
            TableSpec.require(
                    !isReserved(key),
                    "extra_properties cannot set %s, which follows from the other table properties".formatted(key));
        }
    }

    public static Optional<String> comment(TableProperties properties) {
        return properties.get(COMMENT).map(json -> Json.parse(utf8Slice(json), String.class));
    }

    public static void setComment(Map<String, String> values, Optional<String> comment) {
        values.compute(
                COMMENT,
                (_, _) ->
                        comment.map(text -> new String(Json.write(text), UTF_8)).orElse(null));
    }

    /** Whether the option decides how rows are stored, merged or locked, so that a change would break what exists. */
    public static boolean isFixed(String key) {
        return key.matches(
                        "hoodie\\.(table|datasource|record\\.merge|keygen|bucket|index\\.bucket|deltastreamer|write\\.lock)\\..*")
                || MERGE_OPTION.matcher(key).matches();
    }

    /** Fails if an option that Trino obeys has a value that it cannot. */
    public static void checkValues(TableProperties properties) {
        WritePlan.codec(properties);
        Stream.of(TrinoOptions.UPKEEP, TrinoOptions.LOGS_ONLY).forEach(key -> checkFlag(properties, key, "true|false"));
        checkFlag(properties, IndexType.GLOBAL_KEYS, "true|false|" + IndexType.UNKNOWN);
        properties.values().keySet().stream()
                .filter(
                        key -> key.matches(
                                "hoodie\\.(parquet\\.(small\\.file\\.limit|max\\.file\\.size)|.*\\.(commits|retained|group\\.count|filegroup\\.count))"))
                .forEach(key -> properties.number(key, 0));
    }

    private static void checkFlag(TableProperties properties, String key, String allowed) {
        properties
                .get(key)
                .ifPresent(value -> TableSpec.require(
                        value.matches("(?i)" + allowed),
                        "The option %s must be true or false, but is '%s'".formatted(key, value)));
    }
}
