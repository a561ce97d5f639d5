/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.plan;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Refuses the tables that our writer would damage, before it writes a byte. */
public record WriteRules(Location location, TableProperties properties, TableDefinition definition) {
    public static WriteRules of(Snapshot snapshot) {
        return new WriteRules(snapshot.table().location(), snapshot.properties(), snapshot.definition());
    }

    /** Checks what every change needs, even one that writes no row. */
    public void checkTable() {
        refuse(!Set.of(6, 8, 9).contains(properties.version()), "table version " + properties.version());
        refuse(
                properties
                        .get("hoodie.write.concurrency.mode")
                        .orElse("")
                        .equalsIgnoreCase("NON_BLOCKING_CONCURRENCY_CONTROL"),
                "non-blocking concurrency control");
        refuse(properties.bootstrapSource().isPresent(), "bootstrapped files");
        refuse(
                !properties.unfinishedMetadataPartitions().isEmpty(),
                "an unfinished index, " + properties.unfinishedMetadataPartitions());
    }

    /** Checks what writing a base file or a log needs. */
    public void checkFiles() {
        checkTable();
        refuse(!properties.populatesMetaFields(), "no meta columns");
        refuse(definition.schema().field(MetaColumns.OPERATION).isPresent(), "Flink's changelog mode");
        refuse(definition.partitioning().droppedFromFiles(), "files without their partition columns");
        refuse(
                properties
                        .flag("hoodie.table.multiple.base.file.formats.enable")
                        .orElse(false),
                "several formats of base files");
        refuse(
                properties.flag("hoodie.partition.metafile.use.base.format").orElse(false),
                "partition markers in the format of base files");
        refuse(
                properties.values().keySet().stream().anyMatch(key -> key.startsWith("parquet.encryption.")),
                "encrypted files");

        definition.merge().unsupported().ifPresent(feature -> refuse(true, feature));
        WritePlan.codec(properties);
    }

    /** Checks what adding rows needs. */
    public void checkInserts(WriteMode mode, Optional<BucketOptions> buckets) {
        new KeyGenerator(properties, definition);
        MergeRules merge = definition.merge();
        boolean unknownRows = merge.payloadClass().isPresent()
                || (merge.fill() != MergeRules.Fill.NONE
                        && properties.metadataPartitions().stream()
                                .anyMatch(index -> index.startsWith(SecondaryIndex.PREFIX)));
        if (mode == WriteMode.UPSERT && !definition.keys().fields().isEmpty() && unknownRows) {
            throw TableProperties.unsupported(
                    location,
                    "a payload class, or partial updates with a secondary index, so Trino cannot tell which row an upsert leaves. Use MERGE, or INSERT with insert_mode STRICT");
        }
        buckets.ifPresent(this::checkBuckets);
    }

    /** Checks what placing a new row in a bucket needs. */
    public void checkBuckets(BucketOptions options) {
        refuse(options.consistentHashing(), "buckets with consistent hashing");
        List<String> fields =
                Lists.transform(options.fields(definition.keys()).orElse(List.of()), ColumnReference::toString);
        refuse(fields.isEmpty(), "buckets on columns other than its text and integer key columns");
        refuse(
                !options.hashFields().isEmpty()
                        && !fields.equals(Lists.transform(options.hashFields(), name -> name.toLowerCase(ENGLISH))),
                "hash fields in another order than its key's, which Hudi's releases hash differently");
        refuse(
                definition.keys().fields().size() == 1 && definition.keys().generator() == KeyGeneratorType.COMPLEX,
                "buckets on a complex key of one column, which Hudi's releases hash differently");
    }

    private void refuse(boolean condition, String feature) {
        if (condition) {
            throw TableProperties.unsupported(location, feature + ", so Trino cannot write to it");
        }
    }
}
