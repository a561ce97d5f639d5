/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.models.BlobDownloadContentResponse;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.commit.lock.VersionedFile;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/** A file on Azure Storage, whose version is its ETag. */
final class AzureFile implements VersionedFile {
    private final BlobClient client;
    private final Location location;

    AzureFile(TrinoFileSystem fileSystem, Location location) {
        this(Internals.field(fileSystem.newOutputFile(location), "blobClient", BlobClient.class), location);
    }

    AzureFile(BlobClient client, Location location) {
        this.client = client;
        this.location = location;
    }

    @Override
    public Location location() {
        return location;
    }

    @Override
    public Optional<Content> read() throws IOException {
        try {
            BlobDownloadContentResponse response = client.downloadContentWithResponse(
                    null, null, new BlobRange(0, (long) MAX_BYTES), false, null, Context.NONE);
            return Optional.of(new Content(
                    Slices.wrappedBuffer(response.getValue().toBytes()),
                    response.getDeserializedHeaders().getETag()));
        } catch (RuntimeException e) {
            if (hasCode(e, BlobErrorCode.BLOB_NOT_FOUND)) {
                return Optional.empty();
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public Optional<String> write(Slice bytes, Optional<String> expected) throws IOException {
        BlobRequestConditions condition = new BlobRequestConditions();
        expected.ifPresentOrElse(condition::setIfMatch, () -> condition.setIfNoneMatch("*"));
        BlockBlobSimpleUploadOptions upload = new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(bytes.getBytes()))
                .setRequestConditions(condition);
        try {
            return Optional.of(client.getBlockBlobClient()
                    .uploadWithResponse(upload, null, Context.NONE)
                    .getValue()
                    .getETag());
        } catch (RuntimeException e) {
            if (hasCode(
                    e,
                    BlobErrorCode.CONDITION_NOT_MET,
                    BlobErrorCode.BLOB_ALREADY_EXISTS,
                    BlobErrorCode.BLOB_NOT_FOUND)) {
                return Optional.empty();
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Azure's client has no common class for its failures, so its callers catch every unchecked exception. */
    private static boolean hasCode(RuntimeException failure, BlobErrorCode... codes) {
        return failure instanceof BlobStorageException refusal
                && Arrays.asList(codes).contains(refusal.getErrorCode());
    }
}
