/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.time;

import java.time.Instant;
import java.util.Optional;

/**
 * The range of time in which an event happened. The bounds differ when the time zone of the table's writer is not known
 * for certain.
 */
public record Moment(Instant earliest, Instant latest) {
    public Optional<Instant> exact() {
        return Optional.of(earliest).filter(latest::equals);
    }
}
