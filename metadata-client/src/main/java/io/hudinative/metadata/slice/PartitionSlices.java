/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.hudinative.format.cache.Retained;
import io.hudinative.metadata.cache.ContentHasher;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The slices of one partition, sorted by file id. Later snapshots share them until a commit touches the partition. */
public final class PartitionSlices implements Retained {
    private final Supplier<HashCode> contentKey = Suppliers.memoize(this::hashSlices);
    private final String partition;
    private final List<FileSlice> slices;
    private final int[] firstFiles;

    PartitionSlices(String partition, List<FileSlice> slicesByFileId) {
        this.partition = partition;
        this.slices = ImmutableList.copyOf(slicesByFileId);
        this.firstFiles = new int[slices.size() + 1];
        for (int index = 0; index < slices.size(); index++) {
            firstFiles[index + 1] = firstFiles[index]
                    + (slices.get(index).base().isPresent() ? 1 : 0)
                    + slices.get(index).logs().size();
        }
    }

    /** Stands for all of the slices in a cache key, as {@link FileSlice#contentKey} stands for one. */
    public HashCode contentKey() {
        return contentKey.get();
    }

    private HashCode hashSlices() {
        ContentHasher hasher = new ContentHasher().add(partition);
        slices.forEach(slice -> hasher.add(slice.contentKey()));
        return hasher.hash();
    }

    public String partition() {
        return partition;
    }

    public List<FileSlice> slices() {
        return slices;
    }

    /** Returns the position of the slice's first file in {@link #fileNames}. */
    public int firstFile(int slice) {
        return firstFiles[slice];
    }

    /** Returns the names of all files, slice by slice, with each slice's base file before its logs. */
    public List<String> fileNames() {
        return slices.stream().flatMap(slice -> slice.fileNames().stream()).toList();
    }

    /** Returns the position of the file group's slice, or a negative number if the partition has no such group. */
    public int indexOf(String fileId) {
        return Collections.binarySearch(Lists.transform(slices, FileSlice::fileId), fileId);
    }

    public Optional<FileSlice> find(String fileId) {
        int index = indexOf(fileId);
        return index < 0 ? Optional.empty() : Optional.of(slices.get(index));
    }

    @Override
    public long retainedBytes() {
        return slices.stream().mapToLong(FileSlice::retainedBytes).sum();
    }

    public static PartitionSlices of(String partition, List<FileSlice> slicesByFileId) {
        return new PartitionSlices(partition, slicesByFileId);
    }
}
