/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.replica;

import static java.util.Comparator.comparing;

import com.google.common.collect.Lists;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.ReplicaRecord;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Brings one replica up to its primary. The replica goes through what the primary went through: instants are announced,
 * their files are copied, they complete in their order, and only then is anything deleted.
 */
public final class Replication implements AutoCloseable {
    private final PrimaryState primary;
    private final LockedTable replica;
    private final TableFiles held;
    private final ReplicaPlan plan;
    private final FileCopy copier;
    private final Set<String> copied = new HashSet<>();
    private final Map<String, StoredFile> staged = new HashMap<>();
    private final boolean staysTable;
    private long copiedBytes;

    private Replication(TableAccess source, LockedTable replica) {
        this.replica = replica;
        this.primary = PrimaryState.take(source);
        if (primary.snapshot().properties().bootstrapSource().isPresent()) {
            throw TableProperties.unsupported(
                    source.location(), "bootstrapped files, which lie outside its folder and cannot be replicated");
        }
        TableStorage storage = replica.table().storage();
        Optional<TableProperties> properties = TableProperties.read(storage);
        this.held = TableFiles.list(
                        storage, properties.orElse(primary.snapshot().properties()))
                .outdatedBy(primary.files());
        this.plan = ReplicaPlan.of(primary, replica.table(), properties, held);
        // Several commits that must be undone before a jump could lead through states whose files have been cleaned.
        this.staysTable =
                properties.isPresent() && (plan.stepwise() || plan.undone().size() < 2);
        this.copier = new FileCopy(source.storage(), storage, replica.files());
    }

    /** Takes the replica's lock, which keeps other runs out until {@link #close}. The primary is only read. */
    public static Replication begin(TableAccess source, ManagedTable replica) {
        LockedTable locked = replica.lock();
        return locked.orRelease(() -> {
            Replication replication = new Replication(source, locked);
            replication.announce();
            return replication;
        });
    }

    /** Returns the files that the workers have to {@link FileCopy copy} before {@link #finish}. */
    public List<StoredFile> copies() {
        return plan.copies();
    }

    private void announce() {
        WritableStorage files = replica.files();
        files.deleteFolder(WritableStorage.DRAFTS);
        files.replace(
                ReplicaRecord.PATH,
                Json.write(ReplicaRecord.of(
                        primary.time(),
                        primary.snapshot().timeline(),
                        held.timeline().committed().completed())));
        if (!staysTable) {
            PropertiesFile.delete(files);
        } else if (!plan.indexesFollow()
                && held.byPath().keySet().stream().anyMatch(path -> path.startsWith(MetadataTimeline.FOLDER + "/"))) {
            PropertiesFile.update(
                    replica, values -> values.keySet().removeIf(key -> key.startsWith(IndexBuilder.INDEXES)));
        }
        plan.undone().forEach(write -> files.delete(write.file().path()));
        if (plan.stepwise()) {
            Stream.concat(
                            primary.instants().stream().filter(TimelineInstant::write),
                            primary.metadataInstants().stream())
                    .filter(instant -> !held.has(instant.file()) || !instant.completed())
                    .forEach(instant -> primary.files().pendingFiles(instant).forEach(this::copyIfMissing));
        }
    }

    /** Returns figures for the user, with the region's name in theirs. */
    public Map<String, Long> finish(String region) {
        replica.lock().check();
        WritableStorage files = replica.files();
        // A manifest follows the files that it names, and the version file follows that.
        Map<Boolean, List<StoredFile>> others = primary.otherFiles()
                .sorted(comparing((StoredFile file) -> file.name().equals("_version_"))
                        .thenComparing(file -> file.name().startsWith("manifest_")))
                .collect(Collectors.partitioningBy(file ->
                        file.path().startsWith(primary.snapshot().properties().historyFolder() + "/")));
        others.get(false).forEach(file -> copyOther(file, file.path()));
        if (!plan.stepwise() && staysTable) {
            jump(others.get(true));
        }
        others.get(true).forEach(file -> copyOther(file, file.path()));
        Predicate<TimelineInstant> deletes =
                instant -> instant.is(Action.CLEAN) || instant.is(Action.ROLLBACK) || instant.is(Action.RESTORE);
        // The metadata table commits before the table does.
        Stream.concat(
                        primary.metadataInstants().stream(),
                        primary.instants().stream().filter(deletes.negate()))
                .sorted(comparing(TimelineInstant::cursor))
                .forEach(this::publish);
        replica.lock().check();
        files.delete(plan.deletions());
        primary.instants().stream().filter(deletes).forEach(this::publish);
        deleteSurplus();
        if (!replica.table().storage().readCurrent(TableProperties.PATH).equals(Optional.of(primary.properties()))) {
            replica.lock().check();
            files.replace(TableProperties.PATH, primary.properties().getBytes());
        }
        return Map.of(
                region + "_copied_files",
                (long) plan.copies().size() + copied.size(),
                region + "_copied_bytes",
                plan.copies().stream().mapToLong(StoredFile::length).sum() + copiedBytes,
                region + "_deleted_files",
                (long) plan.deletions().size(),
                region + "_lag_millis",
                lag().toMillis());
    }

    private void jump(List<StoredFile> archive) {
        InterimTimeline interim = new InterimTimeline(primary, replica);
        boolean shown = primary.snapshot().properties().hasCompletionTimes();
        if (shown) {
            archive.forEach(file -> copyOther(file, interim.pathOf(file)));
        }
        List<StoredFile> instants = primary.instants().stream()
                .flatMap(instant ->
                        Stream.concat(primary.files().pendingFiles(instant).stream(), Stream.of(instant.file())))
                .distinct()
                .toList();
        replica.access().parallel().forEach(instants, file -> copier.copy(file, interim.pathOf(file)));
        instants.forEach(file -> staged.put(file.path(), new StoredFile(interim.pathOf(file), file.length(), 0)));
        if (!shown) {
            archive.forEach(file -> copyOther(file, file.path()));
            primary.metadataInstants().forEach(this::publish);
        }
        replica.lock().check();
        interim.switchOver(plan.deletions());
    }

    private void publish(TimelineInstant instant) {
        primary.files().pendingFiles(instant).forEach(this::copyIfMissing);
        copyIfMissing(instant.file());
    }

    /** Writers replace a few small files, such as the definitions of indexes, and their lengths need not change. */
    private void copyOther(StoredFile file, String path) {
        if (!file.name().matches("_version_|\\.hoodie_partition_metadata|.*\\.(json|properties)")) {
            if (path.equals(file.path())) {
                copyIfMissing(file);
            } else {
                copier.copy(file, path);
            }
            return;
        }
        copier.source()
                .readCurrent(file.path())
                .filter(content -> !file.name().equals("_version_")
                        || primary.files()
                                .byPath()
                                .containsKey(file.folder() + "/manifest_"
                                        + content.toStringUtf8().strip()))
                .filter(content -> !copier.replica().readCurrent(path).equals(Optional.of(content)))
                .ifPresent(content -> {
                    replica.files().replace(path, content.getBytes());
                    count(file);
                });
    }

    private void copyIfMissing(StoredFile file) {
        if (!held.has(file) && !copied.contains(file.path())) {
            if (staged.containsKey(file.path())) {
                new FileCopy(copier.replica(), copier.replica(), replica.files())
                        .copy(staged.get(file.path()), file.path());
            } else {
                copier.copy(file);
            }
            count(file);
        }
    }

    private void count(StoredFile file) {
        copied.add(file.path());
        copiedBytes += file.length();
    }

    /** Deletes what the primary has archived or undone. Completed instants go last and oldest first, so that no gap is left. */
    private void deleteSurplus() {
        Map<Boolean, List<StoredFile>> surplus = held.byPath().values().stream()
                .filter(file -> !primary.files().byPath().containsKey(file.path()))
                .sorted(comparing(StoredFile::path))
                .collect(Collectors.partitioningBy(file -> held.isInstant(file)
                        && TimelineInstant.parse(file).orElseThrow().completed()));
        replica.files().delete(Lists.transform(surplus.get(false), StoredFile::path));
        surplus.get(true).forEach(file -> replica.files().delete(file.path()));
    }

    private Duration lag() {
        Timeline now =
                Timeline.list(copier.source(), primary.snapshot().properties().timelineFolder());
        return primary.snapshot().timeline().covers(now)
                ? Duration.ZERO
                : Duration.between(primary.time(), Instant.now());
    }

    @Override
    public void close() {
        replica.close();
    }
}
