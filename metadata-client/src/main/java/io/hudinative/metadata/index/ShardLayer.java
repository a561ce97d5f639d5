/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.hash.HashCode;
import io.airlift.slice.Slice;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.hfile.HFile;
import io.hudinative.format.log.LiveBlock;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.log.OpenLogFile;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.slice.FileSlice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.avro.Schema;

/**
 * One layer of a shard of the metadata table: its base file or one log block. A layer holds either records or deleted
 * keys.
 *
 * @param content the bytes of a small layer, which are kept because opening it has read them anyway
 */
record ShardLayer(
        StoredFile file,
        long start,
        long length,
        Optional<HFile> records,
        Optional<Schema> schema,
        DeletedKeys deleted,
        Optional<Slice> content)
        implements Retained {
    private static final CacheType<ShardKey, List<ShardLayer>> SHARDS = new CacheType<>(
            "metadataShardLayers",
            (_, layers) ->
                    200 + layers.stream().mapToLong(ShardLayer::retainedBytes).sum());
    private static final CacheType<FileIdentity.Part, ShardLayer> BLOCKS = CacheType.of("metadataLogBlocks");
    // A log's header is at its start, and an HFile's index at its end.
    private static final int HEAD_BYTES = 128 << 10;
    private static final int TAIL_BYTES = 384 << 10;
    private static final int SMALL_BYTES = 256 << 10;

    private record ShardKey(String scope, HashCode shard) {}

    /** Returns the shard's layers, oldest first. Its files are opened once each, and all at the same time. */
    static List<ShardLayer> of(TableAccess table, FileSlice shard) {
        return table.cache(SHARDS).get(new ShardKey(table.storage().cacheScope(), shard.contentKey()), () -> {
            Supplier<List<ShardLayer>> base =
                    () -> shard.base().map(file -> ofBase(table, file.stored(shard.partition()))).stream()
                            .toList();
            Supplier<List<ShardLayer>> logs = () -> ofLogs(table, shard);
            return table.parallel()
                    .flatMap(
                            shard.base().isPresent() ? List.of(base, logs) : List.of(logs),
                            layers -> layers.get().stream());
        });
    }

    private static ShardLayer ofBase(TableAccess table, StoredFile file) {
        return table.cache(BLOCKS)
                .get(
                        table.identify(file).at(0),
                        () -> table.parse(file.path(), () -> {
                            try (FileBytes bytes =
                                    new PrefetchedBytes(table.storage().open(file), TAIL_BYTES)) {
                                HFile records = HFile.open(table.caches(), table.identify(file), 0, bytes);
                                checkFormat(records.schema().isPresent(), "it records no schema");
                                return new ShardLayer(
                                        file,
                                        0,
                                        file.length(),
                                        Optional.of(records),
                                        records.schema(),
                                        DeletedKeys.NONE,
                                        ifSmall(bytes));
                            }
                        }));
    }

    private static List<ShardLayer> ofLogs(TableAccess table, FileSlice shard) {
        List<Map<LogBlock, ShardLayer>> logs =
                table.parallel().map(shard.logs(), log -> ofLog(table, shard.partition(), log));
        List<List<LogBlock>> blocks =
                logs.stream().map(log -> List.copyOf(log.keySet())).toList();
        return LiveBlock.choose(blocks, shard.committed()::contains).stream()
                .map(live -> logs.get(live.file()).get(live.block()))
                .toList();
    }

    private static Map<LogBlock, ShardLayer> ofLog(TableAccess table, String partition, LogFile log) {
        StoredFile file = log.stored(partition);
        Map<LogBlock, ShardLayer> layers = new LinkedHashMap<>();
        try (OpenLogFile open = new OpenLogFile(table, partition, log, HEAD_BYTES + TAIL_BYTES)) {
            open.fetchEnds(HEAD_BYTES, TAIL_BYTES);
            for (LogBlock block : open.blocks()) {
                Supplier<ShardLayer> reader = () -> table.parse(file.path(), () -> ofBlock(table, open, block));
                layers.put(block, table.cache(BLOCKS).get(table.identify(file).at(block.contentOffset()), reader));
            }
        }
        return layers;
    }

    private static ShardLayer ofBlock(TableAccess table, OpenLogFile log, LogBlock block) {
        DeletedKeys deleted = DeletedKeys.NONE;
        Optional<HFile> records = Optional.empty();
        Optional<Slice> content = Optional.empty();
        if (block.type() == LogBlock.Type.DELETE) {
            deleted = DeletedKeys.read(log.content(block));
        } else if (block.type() != LogBlock.Type.COMMAND) {
            checkFormat(
                    block.type() == LogBlock.Type.HFILE && block.schema().isPresent(),
                    "it holds a data block that is no HFile");
            records = Optional.of(
                    HFile.open(table.caches(), table.identify(log.file()), block.contentOffset(), log.content(block)));
            content = ifSmall(log.content(block));
        }
        return new ShardLayer(
                log.file(), block.contentOffset(), block.contentLength(), records, block.schema(), deleted, content);
    }

    private static Optional<Slice> ifSmall(FileBytes bytes) {
        return bytes.length() <= SMALL_BYTES
                ? Optional.of(bytes.read(0, (int) bytes.length()).copy())
                : Optional.empty();
    }

    @Override
    public long retainedBytes() {
        return 300
                + records.map(HFile::retainedBytes).orElse(0L)
                + deleted.retainedBytes()
                + content.map(Slice::length).orElse(0);
    }
}
