/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A completed write, with the content of its file on the timeline. */
public record Commit(TimelineInstant instant, CommitMetadata metadata) {
    private static final CacheType<FileIdentity, CommitMetadata> BODIES = CacheType.of("commits");
    // No memory pool covers a snapshot, so a table whose commits would fill the heap is refused.
    private static final long MAX_PARSED_BYTES = Runtime.getRuntime().maxMemory() / 4;

    public static final int MAX_INSTANT_BYTES = 1 << 30;

    public static Commit load(TableAccess table, TimelineInstant instant) {
        return load(table, instant, new AtomicLong());
    }

    /** @param parsedBytes counts the heap of all the commits that are being loaded together */
    private static Commit load(TableAccess table, TimelineInstant instant, AtomicLong parsedBytes) {
        StoredFile file = instant.file();
        if (file.length() > MAX_INSTANT_BYTES) {
            throw StorageErrors.tooLarge(table.location(), file.path(), MAX_INSTANT_BYTES);
        }
        Supplier<CommitMetadata> reader = () -> table.parse(file.path(), () -> {
            // Hudi accepts an empty file, but an empty replace commit would bring the replaced file groups back.
            checkFormat(file.length() > 0 || !instant.is(Action.REPLACECOMMIT), "it is empty");
            try (FileBytes body = table.storage().open(file)) {
                return CommitMetadataParser.parse(body.stream(), bytes -> {
                    if (parsedBytes.addAndGet(bytes) > MAX_PARSED_BYTES) {
                        throw MalformedException.pastLimit(
                                "the active commits list more files than fit in a quarter of the heap. Have the writer archive sooner, with hoodie.keep.max.commits, or raise -Xmx");
                    }
                });
            }
        });
        return new Commit(instant, table.cache(BODIES).get(table.identify(file), reader));
    }

    public static List<Commit> loadAll(TableAccess table, List<TimelineInstant> instants) {
        AtomicLong parsedBytes = new AtomicLong();
        return table.parallel().map(instants, instant -> load(table, instant, parsedBytes));
    }

    /** Loads the commits, and leaves out those whose file is absent or damaged. */
    public static List<Commit> loadReadable(TableAccess table, List<TimelineInstant> instants) {
        AtomicLong parsedBytes = new AtomicLong();
        return table.parallel()
                .flatMap(
                        instants,
                        instant -> StorageErrors.whenReadable(() -> load(table, instant, parsedBytes)).stream());
    }

    public InstantTime time() {
        return instant.time();
    }
}
