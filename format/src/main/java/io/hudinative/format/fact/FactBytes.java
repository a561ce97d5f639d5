/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import io.airlift.slice.Slice;
import java.io.IOException;

/** The bytes of one stored fact, which can be read in part. */
public interface FactBytes {
    int length();

    /** Fails if the bytes cannot be read, or do not match their checksum. */
    Slice read(int offset, int length) throws IOException;

    /** Works something out from a fact's bytes. */
    interface Reader<T> {
        T apply(FactBytes fact) throws IOException;
    }

    static FactBytes of(Slice bytes) {
        return new FactBytes() {
            @Override
            public int length() {
                return bytes.length();
            }

            @Override
            public Slice read(int offset, int length) {
                return bytes.slice(offset, length);
            }
        };
    }
}
