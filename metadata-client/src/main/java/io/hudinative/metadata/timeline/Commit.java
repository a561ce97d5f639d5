/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import java.util.List;
import java.util.function.Supplier;

/** A completed write, with the content of its file on the timeline. */
public record Commit(TimelineInstant instant, CommitMetadata metadata) {
    private static final CacheType<FileIdentity, CommitMetadata> BODIES = CacheType.of("commits");
    static final int MAX_INSTANT_BYTES = 1 << 30;

    public static Commit load(TableAccess table, TimelineInstant instant) {
        StoredFile file = instant.file();
        Supplier<CommitMetadata> reader = () -> table.parse(file, MAX_INSTANT_BYTES, body -> {
            // Hudi accepts an empty file, but an empty replace commit would bring the replaced file groups back.
            checkFormat(body.length() > 0 || !instant.is(Action.REPLACECOMMIT), "it is empty");
            return CommitMetadataParser.parse(body);
        });
        return new Commit(instant, table.cache(BODIES).get(table.identify(file), reader));
    }

    public static List<Commit> loadAll(TableAccess table, List<TimelineInstant> instants) {
        return table.parallel().map(instants, instant -> load(table, instant));
    }

    /** Loads the commits, and leaves out those whose file is absent or damaged. */
    public static List<Commit> loadReadable(TableAccess table, List<TimelineInstant> instants) {
        return table.parallel()
                .flatMap(instants, instant -> StorageErrors.whenReadable(() -> load(table, instant)).stream());
    }

    public InstantTime time() {
        return instant.time();
    }
}
