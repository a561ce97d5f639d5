/* SPDX-License-Identifier: Apache-2.0 */
package org.apache.hudi.common.util;

/**
 * Hides Hudi's class of this name, which measures a record by walking all of its schema with reflection: that is
 * nearly half of the time of a small write. Hudi uses the size only to decide when to spill, or to end a log block.
 */
public final class ObjectSizeCalculator {
    private static final long TYPICAL_RECORD_BYTES = 500;

    private ObjectSizeCalculator() {}

    public static long getObjectSize(Object measured) {
        return TYPICAL_RECORD_BYTES;
    }
}
