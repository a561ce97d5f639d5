/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.trino.filesystem.Location;

/** How a store sorts a recursive listing. One that sorts can start at a key, and be left at the first key past the wanted ones. */
enum ListingOrder {
    ALL_KEYS,
    /** The files of one folder are in order, wherever its subfolders come. */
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

    /** S3 Express refuses a start key. Amazon reserves these endings for its buckets and their access points. */
    private static boolean isDirectoryBucket(String bucket) {
        return bucket.endsWith("--x-s3") || bucket.endsWith("--xa-s3");
    }
}
