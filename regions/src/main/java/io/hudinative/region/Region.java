/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

import io.hudinative.format.storage.Locations;
import io.trino.filesystem.Location;

/**
 * A named copy of a warehouse.
 *
 * @param root the URI of the folder that holds the copy, such as {@code s3://lake-west/warehouse}
 */
public record Region(String name, String root) {
    /** Parses a configured region, ignoring surrounding spaces, the letter case of the name and trailing slashes. */
    public static Region parse(String name, String root) {
        return new Region(parseName(name), Locations.parse(root).toString());
    }

    public static String parseName(String name) {
        String normalized = normalizeName(name);
        checkArgument(
                normalized.matches("[a-z0-9]([a-z0-9_.-]*[a-z0-9])?"),
                "'%s' is not a region name: use letters and digits, with '-', '_' or '.' between them",
                name);
        return normalized;
    }

    public static String normalizeName(String name) {
        return name.strip().toLowerCase(ENGLISH);
    }

    public Location locate(String path) {
        return Locations.resolve(Location.of(root), path);
    }
}
