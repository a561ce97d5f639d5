/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.changes;

import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import java.util.List;
import java.util.Map;

enum ChangeType {
    INSERT,
    DELETE,
    UPDATE_PREIMAGE,
    UPDATE_POSTIMAGE;

    private static final Map<ChangeType, Slice> LABELS =
            Maps.toMap(List.of(values()), type -> utf8Slice(type.name().toLowerCase(ENGLISH)));

    Slice label() {
        return LABELS.get(this);
    }

    static ChangeType of(boolean after, boolean update) {
        if (update) {
            return after ? UPDATE_POSTIMAGE : UPDATE_PREIMAGE;
        }
        return after ? INSERT : DELETE;
    }
}
