/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static java.util.Locale.ENGLISH;

import io.hudinative.format.avro.AvroContainer;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One action on the timeline, in the furthest state that it has reached. For example, the file
 * {@code 20240301120000000_20240301120007250.commit} is a commit that completed after about seven seconds.
 *
 * @param time when the action was requested, which also names it
 * @param completionTime when the action completed, which Hudi records from table version 8 on
 */
public record TimelineInstant(
        InstantTime time, Optional<InstantTime> completionTime, Action action, State state, StoredFile file) {

    private static final Pattern FILE_NAME =
            Pattern.compile("(\\d+)(?:_(\\d+))?\\.(?:(inflight)|([a-z]+)(?:\\.(requested|inflight))?)");

    public enum State {
        REQUESTED,
        INFLIGHT,
        COMPLETED
    }

    public static Optional<TimelineInstant> parse(StoredFile file) {
        Matcher name = FILE_NAME.matcher(file.name());
        if (!name.matches()) {
            return Optional.empty();
        }
        String action = name.group(3) == null ? name.group(4) : "commit";
        String pending = name.group(3) == null ? name.group(5) : name.group(3);
        State state = pending == null ? State.COMPLETED : State.valueOf(pending.toUpperCase(ENGLISH));
        InstantTime time = InstantTime.of(name.group(1));
        Optional<InstantTime> completed = Optional.ofNullable(name.group(2)).map(InstantTime::of);
        return Action.parse(action).map(known -> new TimelineInstant(time, completed, known, state, file));
    }

    /**
     * Reads a completed action's Avro file, or a pending action's plan. The result is empty if that file is absent or
     * empty.
     */
    public <T> Optional<T> readBody(TableAccess table, Function<AvroValue, T> reader) {
        return completed() ? read(table, Optional.of(file), reader) : readPlan(table, action, reader);
    }

    /** @param requestedAs the action under which the instant began. A compaction, for example, completes as a commit */
    public <T> Optional<T> readPlan(TableAccess table, Action requestedAs, Function<AvroValue, T> reader) {
        String plan = StoredFile.join(file.folder(), time + "." + requestedAs.label() + ".requested");
        return read(table, table.storage().stat(plan), reader);
    }

    private static <T> Optional<T> read(TableAccess table, Optional<StoredFile> file, Function<AvroValue, T> reader) {
        return file.filter(body -> body.length() > 0)
                .map(body -> table.parse(body, Commit.MAX_INSTANT_BYTES, reader.compose(AvroContainer::readRecord)));
    }

    public boolean completed() {
        return state == State.COMPLETED;
    }

    /** Whether the action writes data files. */
    public boolean write() {
        return action.writesData();
    }

    public boolean pendingWrite() {
        return write() && !completed();
    }

    public boolean is(Action wanted) {
        return action == wanted;
    }

    /** Orders completed instants as they became visible, as far as the table version records that. */
    public Cursor cursor() {
        return new Cursor(completionTime.orElse(time), time);
    }
}
