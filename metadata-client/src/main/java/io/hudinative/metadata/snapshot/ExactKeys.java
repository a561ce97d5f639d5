/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static java.util.Comparator.comparing;

/**
 * Knows from the commits alone that a table's keys are in order: none is repeated, each spells its row's key columns,
 * and the record index lists exactly the live ones. Hudi's own writers do not promise that. Ours keeps it true, and says
 * so in each commit that it makes on a table of which it was true before.
 */
public final class ExactKeys {
    /** The entry of a commit's extra metadata that vouches for the table as the commit left it. */
    public static final String MARK = "trino.keys.exact";

    private ExactKeys() {}

    public static boolean holdIn(Snapshot snapshot) {
        // A compaction changes neither keys nor the index, whoever runs it.
        return snapshot.commits().stream()
                .filter(commit -> !commit.metadata().operation().equals("COMPACT"))
                .max(comparing(commit -> commit.instant().cursor()))
                .map(commit -> commit.time()
                        .text()
                        .equals(commit.metadata().extraMetadata().get(MARK)))
                .orElse(false);
    }
}
