/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import com.google.common.collect.Sets;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lets a change of hoodie.properties take effect together with a commit, although the two are separate files. The writer
 * first stores each new value under a key that names its commit, such as
 * {@code trino.staged.20260301120000000.trino.comment}, where an empty value removes the property. Readers apply these
 * values once that commit is complete. The writer then moves them to their own keys, or the next writer does.
 *
 * @param stored the properties as the file has them
 */
public record StagedProperties(TableAccess table, TableProperties stored) {
    private static final String PREFIX = "trino.staged.";
    private static final Pattern KEY = Pattern.compile(Pattern.quote(PREFIX) + "(\\d+)\\.(.+)", Pattern.DOTALL);

    private record Entry(String stagedKey, InstantTime commit, String key) {}

    /** Adds to the values what the change would make of them, to take effect with the commit. */
    public static void stage(Map<String, String> values, InstantTime commit, Consumer<Map<String, String>> change) {
        Map<String, String> after = new HashMap<>(values);
        change.accept(after);
        Sets.union(values.keySet(), after.keySet()).immutableCopy().stream()
                .filter(key -> !Objects.equals(values.get(key), after.get(key)))
                .forEach(key -> values.put(PREFIX + commit + "." + key, after.getOrDefault(key, "")));
    }

    /** Reads the properties that are in effect, for a caller that has no timeline. */
    public static Optional<TableProperties> readInEffect(TableAccess table) {
        return TableProperties.read(table.storage()).map(stored -> {
            StagedProperties staged = new StagedProperties(table, stored);
            return staged.isEmpty() ? stored : staged.inEffect(Timeline.list(table.storage(), stored.timelineFolder()));
        });
    }

    public boolean isEmpty() {
        return entries().isEmpty();
    }

    /** Returns the properties with the values of the timeline's commits. The staged keys are still among them. */
    public TableProperties inEffect(Timeline timeline) {
        if (isEmpty()) {
            return stored;
        }
        Map<String, String> values = new HashMap<>(stored.values());
        ArchiveEvidence archive = new ArchiveEvidence(table, stored.archiveFolders(), timeline);
        entries().stream()
                .filter(entry -> timeline.committed().contains(entry.commit()) && archive.committed(entry.commit()))
                .forEach(entry -> values.compute(
                        entry.key(), (_, _) -> stored.get(entry.stagedKey()).orElse(null)));
        return new TableProperties(values);
    }

    /** Returns what the file should hold: the values in effect, and staged keys only of the writes that are pending. */
    public Map<String, String> settled(Timeline timeline) {
        Map<String, String> values = new HashMap<>(inEffect(timeline).values());
        entries().stream()
                .filter(entry -> timeline.find(entry.commit())
                        .filter(TimelineInstant::pendingWrite)
                        .isEmpty())
                .forEach(entry -> values.remove(entry.stagedKey()));
        return values;
    }

    private List<Entry> entries() {
        return stored.values().keySet().stream()
                .filter(key -> key.startsWith(PREFIX))
                .sorted()
                .map(KEY::matcher)
                .filter(Matcher::matches)
                .map(key -> new Entry(key.group(), InstantTime.of(key.group(1)), key.group(2)))
                .toList();
    }
}
