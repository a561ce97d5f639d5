/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static com.google.common.base.Preconditions.checkArgument;

/** One of the equal parts into which a large slice is split for reading. The first part also returns the logs' rows. */
public record SlicePart(int index, int count) {
    public static final SlicePart WHOLE = new SlicePart(0, 1);

    public SlicePart {
        checkArgument(index >= 0 && index < count, "no part %s of %s", index, count);
    }

    public boolean first() {
        return index == 0;
    }
}
