/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.time.ZoneOffset.UTC;

import io.airlift.slice.Slice;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.history.TimeTravel;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.TimelineClock;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.PointerType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.VarcharType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;

/** Finds the commits that {@code FOR VERSION AS OF} or {@code FOR TIMESTAMP AS OF} asks for. */
public final class TableVersions {
    private TableVersions() {}

    public static HistoryRange resolve(
            ConnectorSession session, ConnectorTableVersion version, Snapshot latest, Supplier<TimelineClock> clock) {
        TimeTravel travel = new TimeTravel(latest);
        if (version.getPointerType() == PointerType.TEMPORAL) {
            return travel.atMoment(moment(version, session.getTimeZoneKey().getZoneId()), clock.get());
        }
        String typed = switch (version.getVersion()) {
            case Slice text
            when version.getVersionType() instanceof VarcharType ->
                text.toStringUtf8().strip();
            case Long number when version.getVersionType().equals(BIGINT) -> number.toString();
            default ->
                throw new TrinoException(
                        StandardErrorCode.TYPE_MISMATCH,
                        "The version of a Hudi table is an instant such as '20260131235959000', not a value of type "
                                + version.getVersionType().getDisplayName());
        };
        return Cursors.isCursor(typed) ? new Cursors(latest).snapshotAt(typed) : travel.atCommit(typed);
    }

    private static Instant moment(ConnectorTableVersion version, ZoneId sessionZone) {
        return switch (version.getVersion()) {
            case LongTimestampWithTimeZone zoned -> Instant.ofEpochMilli(zoned.getEpochMillis());
            case LongTimestamp local -> moment(local.getEpochMicros(), sessionZone);
            default -> {
                long value = (long) version.getVersion();
                yield switch (version.getVersionType()) {
                    case DateType _ ->
                        LocalDate.ofEpochDay(value).atStartOfDay(sessionZone).toInstant();
                    case TimestampType _ -> moment(value, sessionZone);
                    default -> Instant.ofEpochMilli(DateTimeEncoding.unpackMillisUtc(value));
                };
            }
        };
    }

    private static Instant moment(long localMicros, ZoneId zone) {
        return LocalDateTime.ofInstant(Instant.EPOCH.plus(localMicros, ChronoUnit.MICROS), UTC)
                .atZone(zone)
                .toInstant();
    }
}
