/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.snapshot.Snapshot;
import java.util.List;

/**
 * Works facts out on the coordinator, outside any query. Workers have no way to hand what they learn back to the
 * coordinator, so a fact that planning needs comes from here. No query waits for a check, and its rows never depend on
 * one.
 */
public interface BackgroundChecks {
    /** For planners that must start no work of their own. */
    BackgroundChecks NONE = (_, _) -> {};

    /**
     * Asks for a check of the scan's table. It may be declined, so each scan that lacks the facts asks again.
     *
     * @param subject a table has at most one check of a subject under way
     */
    void request(String subject, Check check);

    interface Check {
        /**
         * The work, in steps that read about one file each. They run one after the other, also after one has met a
         * damaged file.
         *
         * @param snapshot the scan's snapshot, with its reads counted apart from the query's
         * @param maxBytes the most bytes of files that the steps may cover
         */
        List<Runnable> steps(Snapshot snapshot, FileFacts facts, long maxBytes);
    }
}
