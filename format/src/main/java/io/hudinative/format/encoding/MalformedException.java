/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import jakarta.annotation.Nullable;

/**
 * Thrown by a parser that rejects its input. Parsers do not know which file they read, so a caller that does turns this
 * into a Trino error that names the file.
 */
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

    /** Creates the exception for input that may be valid, but exceeds one of the connector's documented limits. */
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
