/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import io.airlift.slice.Slice;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.TimestampWithTimeZoneType;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;

/**
 * Carries a condition on {@code year(c)} or {@code date_trunc('day', c)} back to {@code c}. Trino does that itself only
 * for dates and timestamps without a zone, as it cannot know that all values of a column have the same zone.
 */
final class CalendarFunctions {
    private CalendarFunctions() {}

    /** Returns the argument that holds the time, if the call is one of these functions on a zoned timestamp. */
    static Optional<ConnectorExpression> instantOf(Call call) {
        return Set.of("year", "date_trunc").contains(call.getFunctionName().getName())
                ? Optional.of(call.getArguments().getLast())
                        .filter(time -> time.getType() instanceof TimestampWithTimeZoneType)
                : Optional.empty();
    }

    /**
     * Returns the instants for which the call can give one of the results.
     *
     * @param zone is the zone of the instants, in whose calendar the function works
     */
    static Optional<ValueSet> instants(Call call, ZoneId zone, ValueSet results) {
        Optional<TimeSpans> localTimes = Optional.empty();
        if (call.getFunctionName().getName().equals("year")) {
            localTimes = Optional.of(TimeSpans.ofYears(results));
        } else if (call.getArguments().getFirst() instanceof Constant constant
                && constant.getValue() instanceof Slice unit) {
            localTimes = TimeSpans.of(results).toLocalTimes(zone).beforeTruncation(unit.toStringUtf8());
        }
        return localTimes.map(
                times -> times.toInstants(zone).as(call.getArguments().getLast().getType()));
    }
}
