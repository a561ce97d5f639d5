/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.trino.filesystem.Location;

/**
 * Says how a store sorts a recursive listing. A sorted listing of the timeline folder can start at the first instant
 * and stop after the last, which skips large subfolders such as the metadata table.
 */
enum ListingOrder {
    /** All keys come in order, whatever their depth. */
    ALL_KEYS,
    /** The files of one folder come in order, but its subfolders may come anywhere among them. */
    WITHIN_FOLDER,
    NONE;

    static ListingOrder of(Location location) {
        return switch (location.scheme().orElse("")) {
            case "s3", "s3a", "s3n" -> isDirectoryBucket(location.host().orElse("")) ? NONE : ALL_KEYS;
            case "gs" -> ALL_KEYS;
            case "abfs", "abfss", "wasb", "wasbs" -> WITHIN_FOLDER;
            default -> NONE;
        };
    }

    /**
     * Returns whether the bucket belongs to S3 Express, which refuses a start key. Amazon reserves these suffixes for
     * such buckets and their access points.
     */
    private static boolean isDirectoryBucket(String bucket) {
        return bucket.endsWith("--x-s3") || bucket.endsWith("--xa-s3");
    }
}
