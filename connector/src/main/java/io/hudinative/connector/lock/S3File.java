/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_NOT_IMPLEMENTED;
import static java.net.HttpURLConnection.HTTP_PRECON_FAILED;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.commit.lock.VersionedFile;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Executor;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * A file on S3, whose version is its ETag. Trino's file system builds each request, because the encryption, the ACL and
 * a session's credentials are settings of the request and not of the client.
 */
final class S3File implements VersionedFile {
    private final TrinoFileSystem fileSystem;
    private final Location location;

    S3File(TrinoFileSystem fileSystem, Location location) {
        this.fileSystem = fileSystem;
        this.location = location;
    }

    @Override
    public Location location() {
        return location;
    }

    @Override
    public Optional<Content> read() throws IOException {
        TrinoInputFile file = fileSystem.newInputFile(location);
        GetObjectRequest request = Internals.call(file, "newGetObjectRequest", GetObjectRequest.class);
        try (ResponseInputStream<GetObjectResponse> in =
                Internals.field(file, "client", S3Client.class).getObject(request)) {
            return Optional.of(new Content(
                    Slices.wrappedBuffer(in.readNBytes(MAX_BYTES)),
                    version(in.response().eTag())));
        } catch (NoSuchKeyException _) {
            return Optional.empty();
        } catch (SdkException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public Optional<String> write(Slice bytes, Optional<String> expected) throws IOException {
        TrinoOutputFile file = fileSystem.newOutputFile(location);
        PutObjectRequest.Builder request = plainRequest(file, bytes).toBuilder();
        expected.ifPresentOrElse(request::ifMatch, () -> request.ifNoneMatch("*"));
        try {
            PutObjectResponse response = Internals.field(file, "client", S3Client.class)
                    .putObject(request.build(), RequestBody.fromBytes(bytes.getBytes()));
            return Optional.of(version(response.eTag()));
        } catch (S3Exception e) {
            // S3 reports a conflict when two conditional writes overlap, and a missing file when the expected one is
            // gone.
            int status = e.statusCode();
            if (status == HTTP_PRECON_FAILED
                    || status == HTTP_CONFLICT
                    || (status == HTTP_NOT_FOUND && expected.isPresent())) {
                return Optional.empty();
            }
            if (status == HTTP_NOT_IMPLEMENTED) {
                throw new UnsupportedOperationException(e.getMessage(), e);
            }
            throw new IOException(e.getMessage(), e);
        } catch (SdkException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static String version(String eTag) throws IOException {
        return Optional.ofNullable(eTag).orElseThrow(() -> new IOException("the store sent no ETag"));
    }

    /** Returns the request with which Trino would overwrite the file, without sending it. */
    private static PutObjectRequest plainRequest(TrinoOutputFile file, Slice bytes) throws IOException {
        Recorder recorder = new Recorder();
        Internals.rebuild(
                        file,
                        Internals.field(file, "uploadExecutor", Executor.class),
                        recorder,
                        Internals.field(file, "context", Record.class),
                        Internals.field(file, "location", Record.class),
                        Optional.empty())
                .createOrOverwrite(bytes.getBytes());
        return recorder.request.orElseThrow();
    }

    private static final class Recorder implements S3Client {
        private Optional<PutObjectRequest> request = Optional.empty();

        @Override
        public PutObjectResponse putObject(PutObjectRequest put, RequestBody body) {
            request = Optional.of(put);
            return PutObjectResponse.builder().build();
        }

        @Override
        public String serviceName() {
            return SERVICE_NAME;
        }

        @Override
        public void close() {}
    }
}
