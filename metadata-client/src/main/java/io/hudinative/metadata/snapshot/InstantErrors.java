/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.Retention;
import io.trino.spi.TrinoException;

/**
 * Builds the errors for time travel and change feeds that ask for a part of the history which cannot be read. Each
 * error tells the user what to do instead.
 */
public final class InstantErrors {
    private InstantErrors() {}

    static TrinoException cleaned(Snapshot past, CleanedFiles.Loss loss) {
        return unavailable(
                past,
                past.timeline().newest().map(time -> "as of instant " + time).orElse("before its active commits"),
                "the cleaner has removed " + loss.path(),
                loss.supersededBy());
    }

    public static TrinoException unavailable(Snapshot snapshot, String subject, String reason) {
        return unavailable(snapshot, subject, reason, InstantTime.BEGINNING);
    }

    /** @param notBefore the error names no instant before this one as usable */
    public static TrinoException unavailable(Snapshot snapshot, String subject, String reason, InstantTime notBefore) {
        return new Retention(snapshot.table(), snapshot.timeline())
                .earliestCommit()
                .map(earliest -> naming(snapshot, subject, reason, Comparators.max(earliest, notBefore)))
                .orElseGet(() -> refusal(snapshot, subject, reason, "It has no commit yet"));
    }

    public static TrinoException naming(Snapshot snapshot, String subject, String reason, InstantTime earliest) {
        return refusal(snapshot, subject, reason, "The earliest usable instant is " + earliest);
    }

    public static TrinoException refusal(Snapshot snapshot, String subject, String reason, String advice) {
        return new TrinoException(
                HUDI_INSTANT_UNAVAILABLE,
                "Cannot read Hudi table %s %s: %s. %s"
                        .formatted(snapshot.table().location(), subject, reason, advice));
    }

    public static String quoted(String typed) {
        return "'" + CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(typed, 60, "..."), '?') + "'";
    }
}
