/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.hudinative.format.TimeLimit;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TestWritableStorage {
    /** Each call has the time limit of one request, which the deletion of a large clean's files would exceed for ever. */
    @Test
    void manyFilesAreDeletedInSeveralCalls() {
        List<Integer> sizes = new ArrayList<>();
        TrinoFileSystem store = Reflection.newProxy(
                TrinoFileSystem.class, (_, _, arguments) -> sizes.add(((Collection<?>) arguments[0]).size()));
        new WritableStorage(
                        store,
                        Location.of("s3://lake/t"),
                        new LocalDisk(Optional.empty(), Optional.empty()),
                        TimeLimit.NONE)
                .delete(IntStream.range(0, 600)
                        .mapToObj(number -> number + ".parquet")
                        .toList());
        assertThat(sizes).containsExactly(250, 250, 100);
    }
}
