/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.fuzz;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

import io.airlift.slice.Slice;
import io.airlift.units.DataSize;
import io.hudinative.connector.settings.CentralFile;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.hfile.HFile;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.log.DeleteBlock;
import io.hudinative.format.log.LiveBlock;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.LogFileScanner;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.FileSystemStorage;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.testing.MemoryBytes;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.history.TimeTravel;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.partition.TimeBuckets;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.AvroTypes;
import io.hudinative.metadata.schema.SchemaHistory;
import io.hudinative.metadata.schema.TableSchema;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.reader.avro.RecordDecoder;
import io.hudinative.reader.avro.RecordFrames;
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.DeclaredDefaults;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.memory.MemoryFileSystem;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** The connector's own parsers. Whatever the bytes, each must return, or refuse with an error that users can act on. */
enum Parser {
    HFILE(Parser::hfile, Seeds::hfiles),
    LOG_BLOCKS(Parser::logBlocks, Seeds::logs),
    AVRO_RECORDS(Parser::avroRecords, Seeds::avroBlocks),
    DELETE_BLOCKS(bytes -> DeleteBlock.read(new MemoryBytes(bytes), (_, _) -> {}), Seeds::deleteBlocks),
    TIMELINE(Parser::timeline, Seeds::commits),
    CONFIGURATION(Parser::configuration, Seeds::configurations);

    private static final Location TABLE = Location.of("memory:///table");
    private static final String PROPERTIES = """
            hoodie.table.name=t
            hoodie.table.type=MERGE_ON_READ
            hoodie.table.version=9
            """;
    private static final TableSchema SCHEMA = new TableSchema(
            HudiType.struct(List.of(
                    HudiField.of("id", HudiType.STRING),
                    HudiField.of("city", HudiType.STRING),
                    HudiField.of("day", HudiType.of(HudiType.Kind.DATE)),
                    HudiField.of("ts", HudiType.of(HudiType.Kind.LONG)))),
            SchemaHistory.NONE,
            Optional.empty());

    private final Consumer<byte[]> parser;
    private final Function<Path, Stream<byte[]>> seeds;

    Parser(Consumer<byte[]> parser, Function<Path, Stream<byte[]>> seeds) {
        this.parser = parser;
        this.seeds = seeds;
    }

    String label() {
        return name().toLowerCase(ENGLISH).replace('_', '-');
    }

    /** Returns valid inputs for this parser from a table that Hudi wrote. */
    Stream<byte[]> seeds(Path table) {
        return seeds.apply(table);
    }

    /** Returns whether the parser accepts the bytes. Any exception that escapes from here is a bug in the parser. */
    boolean accepts(byte[] bytes) {
        try {
            parser.accept(bytes);
            return true;
        } catch (MalformedException _) {
            return false;
        } catch (TrinoException e) {
            if (!e.getErrorCode().getName().matches("HUDI_.*|NOT_SUPPORTED|CONFIGURATION_INVALID")) {
                throw e;
            }
            return false;
        }
    }

    private static void hfile(byte[] bytes) {
        SharedCache cache = new SharedCache(16 << 20);
        MemoryBytes file = new MemoryBytes(bytes);
        HFile cells = HFile.open(cache, new FileIdentity("", new StoredFile("file", bytes.length, 0)), 0, file);
        List<Slice> keys = new ArrayList<>(List.of(utf8Slice("\uff5e")));
        cells.find(cache, file, List.of(EMPTY_SLICE), SearchMode.PREFIX, (key, _) -> {
            if (keys.size() < 20) {
                keys.add(key);
            }
        });
        cells.find(cache, file, keys, SearchMode.EXACT, (_, _) -> {});
    }

    private static void logBlocks(byte[] bytes) {
        List<LogBlock> blocks = LogFileScanner.scan(new MemoryBytes(bytes), List.of());
        for (LiveBlock live : LiveBlock.choose(
                List.of(blocks), new CommittedInstants(InstantTime.of("3"), Set.of(), Set.of())::contains)) {
            live.block()
                    .positions()
                    .ifPresent(positions -> IntStream.rangeClosed(0, 3)
                            .forEach(count -> positions.decode(positions.baseInstant(), count, 1000)));
        }
    }

    /** Parses input that consists of a schema followed by a log block's content. */
    private static void avroRecords(byte[] bytes) {
        Seeds.Pair input = Seeds.Pair.of(bytes);
        Schema schema = AvroSchemas.parse(input.text());
        checkFormat(schema.getType() == Schema.Type.RECORD, "a block's schema is a record");
        HudiType type = AvroTypes.of(schema);
        TableDefinition table = TableDefinition.of(
                new TableProperties(Map.of()), new TableSchema(type, SchemaHistory.NONE, Optional.empty()));
        ColumnBinder binder = new ColumnBinder(table, "", InstantTime.BEGINNING, type, LegacyCalendar.NONE);
        // Reading only the last column exercises the code that skips all the others.
        for (List<ColumnReference> columns :
                List.of(table.columns(), List.of(table.columns().getLast()))) {
            RecordFrames frames = new RecordFrames(new MemoryBytes(input.content()));
            RecordDecoder decoder = new RecordDecoder(schema, binder.bind(columns), 1);
            while (frames.index() < frames.count()) {
                decoder.decode(frames.next());
            }
            decoder.flush();
        }
        type.fields().forEach(DeclaredDefaults::of);
    }

    /** Parses input that consists of the names of a timeline's files, followed by one body that they all share. */
    private static void timeline(byte[] bytes) {
        Seeds.Pair input = Seeds.Pair.of(bytes);
        TrinoFileSystem files = new MemoryFileSystem();
        write(files, TableProperties.PATH, PROPERTIES.getBytes(UTF_8));
        input.text()
                .lines()
                .filter(name -> name.matches("[\\w.]{1,80}"))
                .limit(8)
                .forEach(name -> write(files, ".hoodie/timeline/" + name, input.content()));
        Snapshot snapshot = SnapshotLoader.latest(new TableAccess(
                        new FileSystemStorage(files, TABLE, "", List.of()),
                        new SharedCache(16 << 20),
                        Parallel.SERIAL,
                        new Counters(),
                        DataSize.of(15, DataSize.Unit.MEGABYTE)))
                .orElseThrow();
        for (PartitionSlices partition : snapshot.slices(snapshot.partitions())) {
            partition.slices().forEach(FileSlice::files);
        }
        new Cursors(snapshot).range(HistoryRange.Kind.CHANGES, "0", Optional.empty());
        new TimeTravel(snapshot)
                .atMoment(
                        Instant.parse("2098-01-01T00:00:00Z"),
                        new TimelineClock(
                                snapshot.table().storage(),
                                snapshot.properties(),
                                Optional.of(snapshot.timeline()),
                                Optional.empty()));
    }

    private static void write(TrinoFileSystem files, String path, byte[] content) {
        try {
            files.newOutputFile(TABLE.appendPath(path)).createOrOverwrite(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Parses the input as the central configuration file or as hoodie.properties. */
    private static void configuration(byte[] bytes) {
        if (bytes.length > 0 && bytes[0] == '{') {
            CentralFile.parse(Path.of("central.json"), bytes);
            return;
        }
        TableProperties properties = TableProperties.parse(wrappedBuffer(bytes));
        properties.checkSupported(TABLE);
        TableDefinition table = TableDefinition.of(properties, SCHEMA);
        BucketOptions.of(properties.values()).ifPresent(options -> options.fields(table.keys()));
        for (String path : List.of("2024/01/31", "city=a%2Fb/day=2024-01-31", "2024-01-31", "20240131")) {
            table.partitioning().values(path).forEach(PartitionValue::value);
            TimeBuckets.of(properties).ifPresent(buckets -> {
                buckets.span(path);
                buckets.read(path);
                buckets.readsDates();
            });
        }
    }
}
