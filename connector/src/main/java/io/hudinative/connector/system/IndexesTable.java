/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.predicate.TupleDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code "t$indexes"}: the table's indexes, and whether this session's queries can use each. */
final class IndexesTable extends TableReport {
    static final String SUFFIX = "indexes";

    private final PinnedTables.PinnedTable table;
    private final ScanRequest.Settings settings;

    IndexesTable(PinnedTables.PinnedTable table, ScanRequest.Settings settings) {
        super(table.entry().name(), SUFFIX, texts("name", "type", "columns", "function", "state"));
        this.table = table;
        this.settings = settings;
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {

        TableProperties properties = table.snapshot().properties();
        Stream<List<?>> bucket = settings.buckets().get().stream()
                .map(options -> Arrays.asList(
                        "bucket",
                        Index.BUCKET_INDEX.label(),
                        Strings.emptyToNull(String.join(",", options.hashFields())),
                        null,
                        settings.indexes().contains(Index.BUCKET_INDEX) ? "ready" : "disabled"));
        return Stream.concat(
                Sets.union(properties.metadataPartitions(), properties.unfinishedMetadataPartitions()).stream()
                        .sorted()
                        .map(this::row),
                bucket);
    }

    private List<?> row(String partition) {
        Snapshot snapshot = table.snapshot();
        Optional<Index> index = Index.ofMetadataPartition(partition);
        Optional<IndexDefinition> definition =
                snapshot.index(FilesIndex.PARTITION).flatMap(metadata -> metadata.definition(partition));
        String state;
        if (index.isEmpty()) {
            state = "unsupported";
        } else if (!snapshot.properties().metadataPartitions().contains(partition)) {
            state = "building";
        } else if (!settings.indexes().contains(index.get())) {
            state = "disabled";
        } else {
            Optional<MetadataTable> metadata =
                    index.get().knowsOnlyThePresent() ? snapshot.currentIndex(partition) : snapshot.index(partition);
            boolean readable = metadata.flatMap(
                            of -> snapshot.tryIndex(index.get().label(), () -> of.open(partition)))
                    .isPresent();
            state = readable ? "ready" : "unusable";
        }
        return Arrays.asList(
                partition,
                index.map(Index::label).orElse(null),
                definition
                        .map(known -> Strings.emptyToNull(String.join(",", known.sourceFields())))
                        .orElse(null),
                definition
                        .filter(_ -> index.equals(Optional.of(Index.EXPRESSION_INDEX)))
                        .map(IndexDefinition::indexFunction)
                        .orElse(null),
                state);
    }
}
