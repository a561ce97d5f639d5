/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import jakarta.annotation.Nullable;

/** Bytes that a parser rejects. Whoever knows which file they came from turns this into a Trino error. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean pastLimit;

    public MalformedException(String reason) {
        this(reason, null, false);
    }

    public MalformedException(String reason, Throwable cause) {
        this(
                reason + " ("
                        + Ascii.truncate(
                                String.valueOf(cause.getMessage())
                                        .lines()
                                        .findFirst()
                                        .orElse(""),
                                200,
                                "...") + ")",
                cause,
                Throwables.getCausalChain(cause).stream()
                        .anyMatch(link -> link instanceof StreamConstraintsException
                                || (link instanceof MalformedException inner && inner.pastLimit)));
    }

    private MalformedException(String reason, @Nullable Throwable cause, boolean pastLimit) {
        super(reason, cause);
        this.pastLimit = pastLimit;
    }

    /** Input that may be well formed, but is past one of the connector's stated limits. */
    public static MalformedException pastLimit(String reason) {
        return new MalformedException(reason, null, true);
    }

    public boolean pastLimit() {
        return pastLimit;
    }

    public static void checkFormat(boolean condition, String reason) {
        if (!condition) {
            throw new MalformedException(reason);
        }
    }
}
