/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.util.Comparator.comparing;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.log.OpenLogFile;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.AvroTypes;
import io.hudinative.metadata.schema.InternalSchema;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.schema.MicrosLabel;
import io.hudinative.metadata.schema.SchemaHistory;
import io.hudinative.metadata.schema.TableSchema;
import io.hudinative.metadata.table.ColumnOrder;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Finds the schema that a timeline's commits leave the table with. */
public record SchemaResolver(TableAccess table, TableProperties properties, Timeline timeline) {
    private static final String HISTORY_FOLDER = ".hoodie/.schema";
    public static final String CREATE_SCHEMA = "hoodie.table.create.schema";
    private static final int MAX_HISTORY_BYTES = 256 << 20;
    private static final int FIRST_VERSION_WITH_RIGHT_LABELS = 9;
    private static final Pattern SPARK_SCHEMA_NAME = Pattern.compile("hoodie\\.([^.]+)\\.\\1_record");

    /** Returns the schema of a table that has no history yet. */
    public static TableSchema ofAvro(String avro) {
        return new TableSchema(withMetaColumns(record(avro)), SchemaHistory.NONE, Optional.of(avro));
    }

    public TableDefinition define() {
        Map<String, String> values = new HashMap<>(properties.values());
        ColumnOrder.retain(values, timeline.committed()::contains);
        TableSchema schema = resolve();
        // An archive can be large, so it is read only where an order that was rolled back would make a difference.
        if (ColumnOrder.disagree(schema.type().fields(), values)) {
            ColumnOrder.retain(values, new ArchiveEvidence(table, properties.archiveFolders(), timeline)::committed);
        }
        return TableDefinition.of(new TableProperties(values), schema);
    }

    /** A writer carries {@link TableSchema#avro} over, as only that text has the names of records and enums. */
    public TableSchema resolve() {
        Optional<Commit> source = newestCommitWithSchema();
        Optional<String> avro =
                source.flatMap(commit -> commit.metadata().schema()).or(() -> properties.get(CREATE_SCHEMA));
        String origin = source.map(commit -> commit.instant().file().path()).orElse(TableProperties.PATH);
        HudiType declared = avro.map(text -> table.parse(origin, () -> record(text)))
                .or(this::schemaOfNewestFile)
                .orElse(HudiType.struct(List.of()));
        HudiType type = withMetaColumns(withFirstComments(declared));
        checkDistinctNames(type);

        List<InternalSchema> versions = new ArrayList<>(readHistory());
        Optional<InternalSchema> present = source.flatMap(this::internalSchema)
                .or(() -> versions.stream()
                        .filter(version -> source.isPresent()
                                && !version.version().isAfter(source.get().time()))
                        .max(comparing(InternalSchema::version)));
        MicrosLabel label = microsLabel(type, avro);
        if (present.isEmpty()) {
            return new TableSchema(type, SchemaHistory.NONE.with(label), avro);
        }
        if (versions.stream()
                .noneMatch(version -> version.version().equals(present.get().version()))) {
            if (!present.get().version().text().matches("0+")) {
                throw table.missing(HISTORY_FOLDER + "/" + present.get().version() + "*.schemacommit");
            }
            versions.add(present.get());
        }
        return new TableSchema(
                present.get().assignIds(type), history(versions, present.get()).with(label), avro);
    }

    /**
     * Spark leaves the columns' comments out of its later commits, but the schema with which the table was created has
     * them.
     */
    private HudiType withFirstComments(HudiType type) {
        HudiType first = properties
                .get(CREATE_SCHEMA)
                .flatMap(
                        text -> StorageErrors.whenReadable(() -> table.parse(TableProperties.PATH, () -> record(text))))
                .orElse(type);
        return type.withFields(type.fields().stream()
                .map(field -> field.withComment(
                        field.comment().or(() -> first.field(field.name()).flatMap(HudiField::comment))))
                .toList());
    }

    private MicrosLabel microsLabel(HudiType type, Optional<String> avro) {
        if (properties.initialVersion() >= FIRST_VERSION_WITH_RIGHT_LABELS || !hasMillis(type)) {
            return MicrosLabel.RIGHT;
        }
        if (Commit.loadReadable(table, timeline.unrestricted().writes()).stream()
                .anyMatch(commit -> commit.metadata().byStreamer())) {
            return MicrosLabel.WRONG;
        }
        // The schema keeps the name that the table's first writer gave it.
        boolean madeBySpark = avro.map(AvroSchemas::parse)
                .filter(schema ->
                        SPARK_SCHEMA_NAME.matcher(schema.getFullName()).matches())
                .isPresent();
        return madeBySpark ? MicrosLabel.RIGHT : MicrosLabel.DOUBTFUL;
    }

    private static boolean hasMillis(HudiType type) {
        return type.kind() == HudiType.Kind.TIMESTAMP_MILLIS
                || type.fields().stream().anyMatch(field -> hasMillis(field.type()));
    }

    /**
     * A compaction or clustering records the schema of when it began, which may be outdated. So its schema is used only
     * if no ordinary write has one.
     */
    private Optional<Commit> newestCommitWithSchema() {
        Optional<Commit> service = Optional.empty();
        for (TimelineInstant instant : timeline.writes().reversed()) {
            Commit commit = Commit.load(table, instant);
            if (commit.metadata().schema().isPresent()) {
                if (!commit.metadata().tableService()) {
                    return Optional.of(commit);
                }
                service = service.or(() -> Optional.of(commit));
            }
        }
        return service;
    }

    private static HudiType record(String avro) {
        HudiType type = AvroTypes.of(AvroSchemas.parse(avro));
        checkFormat(type.kind() == HudiType.Kind.STRUCT, "its schema is not a record");
        return type;
    }

    private Optional<HudiType> schemaOfNewestFile() {
        return timeline.writes().reversed().stream()
                .flatMap(instant -> Commit.load(table, instant).metadata().writes().entrySet().stream())
                .flatMap(writes -> writes.getValue().stream()
                        .filter(write -> write.rows() > 0)
                        .flatMap(write -> schemaOfFile(writes.getKey(), write).stream()))
                .findFirst();
    }

    private Optional<HudiType> schemaOfFile(String partition, WriteStat write) {
        if (!FileName.isLog(write.fileName())) {
            StoredFile file = new BaseFile(write.fileName(), write.fileSize(), 0, Optional.empty()).stored(partition);
            try (ParquetFile parquet = ParquetFile.open(table, file)) {
                return Optional.of(parquet.footer().type());
            }
        }
        try (OpenLogFile log =
                new OpenLogFile(table, partition, new LogFile(write.fileName(), write.fileSize(), 0, List.of()), 0)) {
            return log.blocks().reversed().stream()
                    .filter(block -> block.holdsRecords() && !block.partial())
                    .findFirst()
                    .map(block -> table.parse(log.file().path(), () -> AvroTypes.of(block.requireSchema())));
        }
    }

    private static HudiType withMetaColumns(HudiType declared) {
        List<HudiField> fields = new ArrayList<>();
        MetaColumns.STANDARD.forEach(name -> fields.add(HudiField.of(name, HudiType.STRING)));
        if (declared.field(MetaColumns.OPERATION).isPresent()) {
            fields.add(HudiField.of(MetaColumns.OPERATION, HudiType.STRING));
        }
        declared.fields().stream()
                .filter(field -> !MetaColumns.contains(field.name()))
                .forEach(fields::add);
        return HudiType.struct(fields);
    }

    private void checkDistinctNames(HudiType type) {
        Set<String> names = new HashSet<>();
        for (HudiField field : type.fields()) {
            if (!names.add(field.name().toLowerCase(ENGLISH))) {
                throw TableProperties.unsupported(
                        table.location(),
                        "two fields named %s, which differ only in letter case, as Trino's names cannot. Rename one of them with the writer"
                                .formatted(field.name()));
            }
            checkDistinctNames(field.type());
        }
    }

    private Optional<InternalSchema> internalSchema(Commit commit) {
        return commit.metadata()
                .internalSchema()
                .map(json -> table.parse(commit.instant().file().path(), () -> InternalSchema.parse(json)));
    }

    /**
     * Reads the schema versions of a table with schema-on-read. Each history file repeats all earlier versions, so the
     * newest committed file is enough.
     */
    private List<InternalSchema> readHistory() {
        return table.storage().list(HISTORY_FOLDER).stream()
                .filter(file -> file.name().matches("\\d+(_\\d+)?\\.schemacommit"))
                .filter(file -> timeline.unrestricted()
                        .committed()
                        .contains(InstantTime.of(file.name().replaceFirst("\\D.*", ""))))
                .max(comparing(StoredFile::name))
                .map(file -> table.parse(file, MAX_HISTORY_BYTES, InternalSchema::parseHistory))
                .orElse(List.of());
    }

    private SchemaHistory history(List<InternalSchema> versions, InternalSchema present) {
        Set<Integer> altered = new HashSet<>();
        NavigableMap<InstantTime, SchemaHistory.Version> byTime = new TreeMap<>();
        versions.forEach(version -> byTime.put(version.version(), version.compareWith(present, altered)));
        Map<InstantTime, InstantTime> writtenUnder = new HashMap<>();
        for (Commit commit : Commit.loadAll(table, timeline.writes())) {
            internalSchema(commit)
                    .map(InternalSchema::version)
                    .filter(version -> !version.equals(byTime.floorKey(commit.time())))
                    .ifPresent(version -> writtenUnder.put(commit.time(), version));
        }
        return new SchemaHistory(
                ImmutableList.copyOf(byTime.values()),
                ImmutableMap.copyOf(writtenUnder),
                ImmutableSet.copyOf(altered),
                MicrosLabel.RIGHT);
    }

    /** Returns the schema that a pending commit is going to record, with its field ids and the history that ends with them. */
    public TableSchema next(String avro, String withIds, String history) {
        InternalSchema present = InternalSchema.parse(withIds);
        HudiType type = withMetaColumns(record(avro));
        return new TableSchema(
                present.assignIds(type),
                history(InternalSchema.parseHistory(utf8Slice(history)), present)
                        .with(microsLabel(type, Optional.of(avro))),
                Optional.of(avro));
    }
}
