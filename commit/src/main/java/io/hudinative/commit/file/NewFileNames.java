/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.file;

import io.hudinative.commit.timeline.PlannedGroups;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;

/** Names the files that one task adds to a table in one commit. */
public record NewFileNames(InstantTime time, String token, boolean completionTimes) {
    public FileName base(String fileId) {
        return new FileName(fileId, time, false, 0, token);
    }

    /** Returns the name of a log that begins its file group. */
    public FileName firstLog(String fileId) {
        return new FileName(fileId, time, true, 1, token);
    }

    /** Returns the name of a log that sorts after all logs of the slice. We never append to a log, as Hudi does on HDFS. */
    public FileName log(FileSlice slice, PlannedGroups planned) {
        InstantTime instant = completionTimes ? time : planned.sliceInstant(slice);
        int last = slice.logs().stream()
                .map(LogFile::parsedName)
                .filter(name -> name.instant().equals(instant))
                .mapToInt(FileName::version)
                .max()
                .orElse(0);
        return new FileName(slice.fileId(), instant, true, last + 1, token);
    }
}
