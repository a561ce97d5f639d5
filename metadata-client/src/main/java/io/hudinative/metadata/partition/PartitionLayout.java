/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.partition;

import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.properties.TableProperties;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * How a table spells its partition columns in paths.
 *
 * @param hiveStyle whether folders have the form {@code column=value}, or empty if the table does not record that
 * @param urlEncoded whether special characters are escaped as {@code %XX}, or empty if the table does not record that
 * @param slashSeparatedDates whether {@code 2024-03-01} becomes {@code 2024/03/01}
 * @param droppedFromFiles whether writers leave the partition columns out of the files. Clustering then stores nulls in
 *     them
 */
public record PartitionLayout(
        List<Part> parts,
        Optional<Boolean> hiveStyle,
        Optional<Boolean> urlEncoded,
        boolean slashSeparatedDates,
        boolean droppedFromFiles) {
    static final String HIVE_DEFAULT = "__HIVE_DEFAULT_PARTITION__";
    // Only these types have a fixed spelling in keys and paths. Writers print the others in their own zones and
    // formats.
    public static final Set<HudiType.Kind> PLAINLY_SPELLED = Sets.immutableEnumSet(
            HudiType.Kind.STRING,
            HudiType.Kind.BOOLEAN,
            HudiType.Kind.INT,
            HudiType.Kind.LONG,
            HudiType.Kind.DATE,
            HudiType.Kind.DECIMAL);
    private static final CharMatcher SLASH = CharMatcher.is('/');

    /** @param levels the number of folder levels that the column takes, unless its value holds a slash */
    public record Part(ColumnReference column, PartitionValue.Certainty certainty, int levels) {}

    public static List<String> fieldNames(TableProperties properties) {
        return properties.list("hoodie.table.partition.fields").stream()
                .map(field -> field.replaceFirst(":.*", ""))
                .distinct()
                .toList();
    }

    public static PartitionLayout of(TableProperties properties, HudiType schema) {
        KeyGeneratorType generator = KeyGeneratorType.of(properties);
        Optional<String> timeFormat = TimeBuckets.setting(properties, "output.dateformat");
        List<Part> parts = new ArrayList<>();
        for (String field : properties.list("hoodie.table.partition.fields")) {
            String suffix = field.contains(":")
                    ? field.substring(field.indexOf(':') + 1).strip().toUpperCase(ENGLISH)
                    : "";
            PartitionValue.Certainty certainty = switch (generator) {
                case SIMPLE, COMPLEX, NON_PARTITIONED -> PartitionValue.Certainty.EXACT;
                case TIMESTAMP -> PartitionValue.Certainty.TIME_BUCKET;
                case CUSTOM ->
                    switch (suffix) {
                        case "SIMPLE" -> PartitionValue.Certainty.EXACT;
                        case "TIMESTAMP" -> PartitionValue.Certainty.TIME_BUCKET;
                        default -> PartitionValue.Certainty.UNKNOWN;
                    };
                case UNKNOWN -> PartitionValue.Certainty.UNKNOWN;
            };
            int levels =
                    certainty == PartitionValue.Certainty.TIME_BUCKET ? 1 + SLASH.countIn(timeFormat.orElse("")) : 1;
            parts.add(new Part(
                    ColumnReference.find(schema, field.replaceFirst(":.*", "")).orElseThrow(), certainty, levels));
        }
        String prefix = "hoodie.datasource.write.";
        // Spark's DataFrame writer records slash-separated dates only through the extractor that it infers from them.
        boolean slashExtractor = parts.stream().allMatch(part -> part.certainty() == PartitionValue.Certainty.EXACT)
                && properties
                        .get("hoodie.table.partition_extractor_class")
                        .orElse("")
                        .endsWith(".SlashEncodedDayPartitionValueExtractor");
        return new PartitionLayout(
                ImmutableList.copyOf(parts),
                properties.flag(prefix + "hive_style_partitioning"),
                properties.flag(prefix + "partitionpath.urlencode"),
                properties.flag(prefix + "slash.separated.date.partitioning").orElse(false) || slashExtractor,
                properties.flag(prefix + "drop.partition.columns").orElse(false));
    }

    public List<ColumnReference> columns() {
        return Lists.transform(parts, Part::column);
    }

    /** Whether a null in the files, and in their statistics, stands for the folder's value of the column. */
    public boolean drops(ColumnReference column) {
        return droppedFromFiles && columns().contains(column);
    }

    /** Whether paths spell the column's values, as a rule. */
    public boolean spells(ColumnReference column) {
        return PLAINLY_SPELLED.contains(column.type().kind())
                && parts.stream()
                        .anyMatch(part ->
                                part.column().equals(column) && part.certainty() == PartitionValue.Certainty.EXACT);
    }

    /**
     * Returns what the path says about each partition column, assuming that the writer used the recorded key generator.
     */
    public List<PartitionValue> values(String path) {
        Optional<List<String>> segments = split(path);
        return IntStream.range(0, parts.size())
                .mapToObj(index -> segments.map(found -> value(parts.get(index), found.get(index)))
                        .orElseGet(() -> new PartitionValue(
                                parts.get(index).column(), Optional.empty(), PartitionValue.Certainty.UNKNOWN)))
                .toList();
    }

    /** The inverse of {@link #values}: the path for the parts' values as text, where null stands for SQL's NULL. */
    public String path(List<String> texts) {
        StringJoiner path = new StringJoiner("/");
        for (int index = 0; index < parts.size(); index++) {
            String text = Strings.isNullOrEmpty(texts.get(index)) ? HIVE_DEFAULT : texts.get(index);
            String name = hiveStyle.orElseThrow() ? parts.get(index).column().dottedName() + "=" : "";
            path.add(name + (urlEncoded.orElseThrow() ? PartitionPaths.escape(text) : text));
        }
        return slashSeparatedDates ? path.toString().replace('-', '/') : path.toString();
    }

    /** Whether a value puts a slash into the {@link #path}, and no column names show where that value ends. */
    public boolean hasAmbiguousSlash(List<String> texts) {
        return parts.size() > 1
                && !hiveStyle.orElseThrow()
                && !urlEncoded.orElseThrow()
                && IntStream.range(0, parts.size())
                        .filter(index -> parts.get(index).certainty() == PartitionValue.Certainty.EXACT)
                        .anyMatch(index -> Strings.nullToEmpty(texts.get(index)).contains("/"));
    }

    private Optional<List<String>> split(String path) {
        if (path.isEmpty() || parts.size() <= 1) {
            return path.isEmpty() ? Optional.empty() : Optional.of(List.of(path));
        }
        List<String> folders = Splitter.on('/').splitToList(path);
        List<Integer> starts = new ArrayList<>();
        if (folders.size() == parts.size()) {
            return Optional.of(folders);
        }
        if (folders.size() == parts.stream().mapToInt(Part::levels).sum()) {
            int start = 0;
            for (Part part : parts) {
                starts.add(start);
                start += part.levels();
            }
        } else {
            // Some value holds a slash. Only hive-style names can tell which.
            for (Part part : parts) {
                int[] named = IntStream.range(0, folders.size())
                        .filter(index ->
                                folders.get(index).startsWith(part.column().dottedName() + "="))
                        .toArray();
                if (named.length != 1 || (starts.isEmpty() ? named[0] != 0 : named[0] <= starts.getLast())) {
                    return Optional.empty();
                }
                starts.add(named[0]);
            }
        }
        starts.add(folders.size());
        return Optional.of(IntStream.range(0, parts.size())
                .mapToObj(index -> String.join("/", folders.subList(starts.get(index), starts.get(index + 1))))
                .toList());
    }

    private PartitionValue value(Part part, String segment) {
        ColumnReference column = part.column();
        HudiType.Kind kind = column.type().kind();
        String prefix = column.dottedName() + "=";
        boolean named = segment.regionMatches(true, 0, prefix, 0, prefix.length());
        String text = named ? segment.substring(prefix.length()) : segment;
        // Where the path and the table's settings disagree, some writer used other settings.
        boolean doubtful = hiveStyle.orElse(named) != named;
        // Spark SQL escapes some values whatever the table records.
        doubtful |= !urlEncoded.orElse(false) && PartitionPaths.hasEscapes(text);
        text = PartitionPaths.unescape(text);
        if (slashSeparatedDates && text.contains("/")) {
            text = text.replace('/', '-');
            doubtful |= kind != HudiType.Kind.DATE;
        }

        boolean exact = part.certainty() == PartitionValue.Certainty.EXACT && !doubtful;
        if (text.equals(HIVE_DEFAULT) || text.equals("default")) {
            PartitionValue.Certainty certainty = kind == HudiType.Kind.STRING
                    ? PartitionValue.Certainty.NULL_OR_EMPTY
                    : PartitionValue.Certainty.EXACT;
            return new PartitionValue(
                    column,
                    Optional.of(text).filter(value -> !value.equals(HIVE_DEFAULT)),
                    exact ? certainty : PartitionValue.Certainty.UNKNOWN);
        }
        if (part.certainty() == PartitionValue.Certainty.TIME_BUCKET && !doubtful) {
            return new PartitionValue(column, Optional.of(text), PartitionValue.Certainty.TIME_BUCKET);
        }
        exact &= kind == HudiType.Kind.STRING
                || (PLAINLY_SPELLED.contains(kind)
                        && TrinoTypes.parse(column.type(), text).isPresent());
        return new PartitionValue(
                column, Optional.of(text), exact ? PartitionValue.Certainty.EXACT : PartitionValue.Certainty.UNKNOWN);
    }
}
