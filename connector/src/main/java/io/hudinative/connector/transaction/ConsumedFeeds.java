/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.transaction;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static java.util.function.Predicate.not;

import com.google.common.base.Splitter;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.format.time.Cursor;
import io.hudinative.metadata.history.ConsumedChanges;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.history.HistoryRange;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** The change feeds that a statement reads for a consumer. The commit that writes to that table records where they end. */
public final class ConsumedFeeds {
    private final List<Feed> feeds = new CopyOnWriteArrayList<>();

    /** @param entry names the source in the consumer's record, unless this is its first run */
    private record Feed(
            SchemaTableName consumer, String source, Optional<String> entry, Optional<String> after, Cursor until) {}

    /** Returns the range of a source that a consumer lacks. */
    public HistoryRange read(
            PinnedTables.PinnedTable consumer,
            PinnedTables.PinnedTable source,
            HistoryRange.Kind kind,
            Optional<String> until,
            Predicate<SchemaTableName> exists) {
        SchemaTableName name = consumer.entry().name();
        String rebuild = "To rebuild %1$s, run TRUNCATE TABLE %1$s and then this statement".formatted(name);
        ConsumedChanges consumed = ConsumedChanges.of(consumer.snapshot())
                .orElseThrow(() -> new TrinoException(
                        HUDI_INSTANT_UNAVAILABLE,
                        "Table %s kept its checkpoints in archived commits, which have been deleted. %s"
                                .formatted(name, rebuild)));
        Optional<String> entry = consumed.entryOf(source.entry().name().toString(), source.snapshot(), other -> {
            List<String> parts = Splitter.on('.').limit(2).splitToList(other);
            return exists.test(new SchemaTableName(parts.getFirst(), parts.getLast()));
        });
        Optional<String> after = entry.map(consumed.cursors()::get);
        Cursors cursors = new Cursors(source.snapshot());
        try {
            HistoryRange range = after.isEmpty() && kind == HistoryRange.Kind.CHANGES
                    ? cursors.firstChanges(until)
                    : cursors.range(kind, after.orElse(Cursor.START.toString()), until);
            Feed feed = new Feed(name, source.entry().name().toString(), entry, after, range.until());
            if (feeds.stream()
                    .anyMatch(other -> other.consumer().equals(name)
                            && other.source().equals(feed.source())
                            && !other.equals(feed))) {
                throw new TrinoException(
                        INVALID_FUNCTION_ARGUMENT,
                        "The statement reads %s for %s twice, up to different commits".formatted(feed.source(), name));
            }
            feeds.add(feed);
            return range;
        } catch (TrinoException e) {
            throw after.isPresent()
                            && HUDI_INSTANT_UNAVAILABLE.matches(e)
                            && !e.getMessage().contains("still pending")
                    ? new TrinoException(
                            HUDI_INSTANT_UNAVAILABLE,
                            "%s. %s"
                                    .formatted(
                                            e.getMessage().replaceFirst("\\. The consumer must reload.*", ""), rebuild),
                            e)
                    : e;
        }
    }

    /** Fails if the statement writes to another table than its consumer, as each run would then apply the same changes. */
    public void checkTarget(SchemaTableName target) {
        feeds.stream()
                .map(Feed::consumer)
                .filter(not(target::equals))
                .findFirst()
                .ifPresent(consumer -> {
                    throw new TrinoException(
                            INVALID_FUNCTION_ARGUMENT,
                            "The statement reads changes for the consumer %s, but writes to %s"
                                    .formatted(consumer, target));
                });
    }

    /**
     * Returns what the statement's commit records. It fails if another has consumed the same changes meanwhile.
     *
     * @param replacesAll whether the table loses all its rows, and with them what it has consumed
     */
    public Map<String, String> record(LockedTable table, boolean replacesAll) {
        Optional<ConsumedChanges> stored = ConsumedChanges.of(table.snapshot());
        if (feeds.isEmpty() && (!ConsumedChanges.isConsumer(table.snapshot()) || (stored.isEmpty() && !replacesAll))) {
            return Map.of();
        }
        ConsumedChanges next = replacesAll ? ConsumedChanges.NONE : stored.orElse(ConsumedChanges.NONE);
        for (Feed feed : feeds) {
            if (!stored.map(known ->
                            Optional.ofNullable(known.cursors().get(feed.entry().orElse(feed.source()))))
                    .equals(Optional.of(feed.after()))) {
                throw table.table().conflict("another statement has consumed the same changes of " + feed.source());
            }
            next = feed.until().equals(Cursor.START) ? next : next.with(feed.entry(), feed.source(), feed.until());
        }
        if (!ConsumedChanges.isConsumer(table.snapshot())) {
            PropertiesFile.update(
                    table,
                    values -> values.put(
                            ConsumedChanges.CONSUMER,
                            table.timeline()
                                    .newest()
                                    .orElse(Cursor.START.requested())
                                    .text()));
        }
        return next.asExtraMetadata();
    }
}
