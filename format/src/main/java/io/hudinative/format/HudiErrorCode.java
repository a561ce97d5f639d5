/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;

public enum HudiErrorCode implements ErrorCodeSupplier {
    HUDI_BAD_DATA(0, ErrorType.EXTERNAL),
    HUDI_MISSING_FILE(1, ErrorType.EXTERNAL),
    HUDI_FILESYSTEM_ERROR(2, ErrorType.EXTERNAL),
    HUDI_INVALID_METADATA(3, ErrorType.EXTERNAL),
    HUDI_REGION_UNAVAILABLE(4, ErrorType.EXTERNAL),
    HUDI_INSTANT_UNAVAILABLE(5, ErrorType.USER_ERROR),
    HUDI_PAYLOAD_ERROR(6, ErrorType.USER_ERROR),
    HUDI_LIMIT_EXCEEDED(7, ErrorType.USER_ERROR),
    HUDI_DECRYPTION_FAILED(8, ErrorType.USER_ERROR),
    HUDI_UNSAFE_WRITE(9, ErrorType.USER_ERROR),
    HUDI_WRITE_FAILED(10, ErrorType.EXTERNAL);

    // These codes take the upper half of the bundled Hudi connector's range, so that both can run in one server.
    private static final int BASE = 0x0507_8000;

    private final int code;
    private final ErrorType type;

    HudiErrorCode(int code, ErrorType type) {
        this.code = code;
        this.type = type;
    }

    @Override
    public ErrorCode toErrorCode() {
        return new ErrorCode(BASE + code, name(), type);
    }

    /**
     * Returns the failure if it has this code, and rethrows it otherwise. A catch block uses this to handle one code.
     */
    public TrinoException orRethrow(TrinoException failure) {
        if (!matches(failure)) {
            throw failure;
        }
        return failure;
    }

    public boolean matches(Throwable failure) {
        return failure instanceof TrinoException trino && trino.getErrorCode().equals(toErrorCode());
    }
}
