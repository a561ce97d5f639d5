/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.InstantTime;
import java.util.Map;
import java.util.Optional;

/**
 * What a commit wrote to one file.
 *
 * @param previousInstant the instant of the slice that the commit updated, if there was one
 * @param baseFileName for a log, the base file of its slice, if the writer knew one
 * @param changeFiles the change data capture files that were written with the file, with their sizes
 */
public record WriteStat(
        String fileId,
        String fileName,
        Optional<InstantTime> previousInstant,
        Optional<String> baseFileName,
        long rows,
        long inserts,
        long updates,
        long deletes,
        long bytes,
        long fileSize,
        long logOffset,
        Map<String, Long> changeFiles) {
    long retainedBytes() {
        return 320L
                + fileId.length()
                + fileName.length()
                + baseFileName.map(String::length).orElse(0)
                + 200L * changeFiles.size();
    }

    /** Returns the instant of the base file that a log was written for. */
    public Optional<InstantTime> baseInstant() {
        return baseFileName.flatMap(FileName::parse).map(FileName::instant);
    }
}
