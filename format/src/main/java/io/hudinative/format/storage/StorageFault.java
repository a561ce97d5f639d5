/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import com.azure.core.exception.HttpResponseException;
import com.google.cloud.BaseServiceException;
import com.google.common.base.Throwables;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import software.amazon.awssdk.core.exception.SdkServiceException;

/**
 * Classifies the exceptions of file systems. The storage clients share no exception types, so each client's own types
 * are checked.
 */
enum StorageFault {
    NOT_FOUND,
    DENIED,
    PAST_END,
    OTHER;

    // This class is matched by name, because it is visible only in the class loader of the HDFS client.
    private static final String HDFS_DENIAL = "org.apache.hadoop.security.AccessControlException";

    static StorageFault of(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .map(StorageFault::ofLink)
                .filter(fault -> fault != OTHER)
                .findFirst()
                .orElse(OTHER);
    }

    private static StorageFault ofLink(Throwable link) {
        return switch (link) {
            case FileNotFoundException _, NoSuchFileException _ -> NOT_FOUND;
            case AccessDeniedException _ -> DENIED;
            case EOFException _ -> PAST_END;
            case SdkServiceException amazon -> ofStatus(amazon.statusCode());
            case BaseServiceException google -> ofStatus(google.getCode());
            case HttpResponseException azure
            when azure.getResponse() != null -> ofStatus(azure.getResponse().getStatusCode());
            default -> link.getClass().getName().equals(HDFS_DENIAL) ? DENIED : OTHER;
        };
    }

    private static StorageFault ofStatus(int status) {
        return switch (status) {
            case 401, 403 -> DENIED;
            case 416 -> PAST_END;
            default -> OTHER;
        };
    }
}
