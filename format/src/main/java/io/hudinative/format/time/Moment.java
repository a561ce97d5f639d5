/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.time;

import java.time.Instant;
import java.util.Optional;

/** When something happened, as far as is known. The two bounds differ where the time zone of an instant is in doubt. */
public record Moment(Instant earliest, Instant latest) {
    public Optional<Instant> exact() {
        return Optional.of(earliest).filter(latest::equals);
    }
}
