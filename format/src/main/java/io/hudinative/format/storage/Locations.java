/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import io.trino.filesystem.Location;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and compares storage locations, as people type them and as tables record them. */
public final class Locations {
    private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(//)?(.*)", Pattern.DOTALL);

    private Locations() {}

    /** Parses a location, ignoring surrounding spaces, trailing slashes and the letter case of the scheme. */
    public static Location parse(String text) {
        String trimmed = text.strip();
        Matcher parts = SCHEME.matcher(trimmed.startsWith("/") ? "local://" + trimmed : trimmed);
        checkArgument(
                parts.matches() && !parts.group(3).isEmpty(),
                "'%s' is not a URI such as s3://bucket/folder or local:///folder",
                text);
        String rest = CharMatcher.is('/').trimTrailingFrom(parts.group(3));
        return Location.of(parts.group(1).toLowerCase(ENGLISH) + "://" + (rest.contains("/") ? rest : rest + "/"));
    }

    /** Parses a location as Hadoop does: a path without a scheme lies on the same store as {@code sameStore}. */
    public static Location parse(String text, Location sameStore) {
        String store = sameStore
                .toString()
                .substring(0, sameStore.toString().length() - sameStore.path().length());
        String prefix =
                CharMatcher.is('/').trimTrailingFrom(store) + (sameStore.host().isPresent() ? "" : "//");
        return parse(text.startsWith("/") ? prefix + text : text);
    }

    /** Returns the path from {@code root} to {@code location}, or empty if the location lies outside the root. */
    public static Optional<String> relativize(Location root, Location location) {
        boolean sameStore = family(root).equals(family(location))
                && root.host().equals(location.host())
                && root.port().equals(location.port())
                && root.userInfo().equals(location.userInfo());
        String prefix = root.path().isEmpty() ? "" : root.path() + "/";
        if (!sameStore || !(location.path() + "/").startsWith(prefix)) {
            return Optional.empty();
        }
        String path = location.path()
                .substring(Math.min(prefix.length(), location.path().length()));
        return staysInside(path) ? Optional.of(path) : Optional.empty();
    }

    public static Location resolve(Location root, String path) {
        return path.isEmpty() ? root : root.appendPath(path);
    }

    public static boolean staysInside(String path) {
        return !path.startsWith("/") && path.indexOf('\0') < 0 && !("/" + path + "/").contains("/../");
    }

    public static boolean isLocal(Location location) {
        return family(location).equals("local");
    }

    private static String family(Location location) {
        String scheme = location.scheme().orElse("local");
        return switch (scheme) {
            case "s3a", "s3n" -> "s3";
            case "file" -> "local";
            default -> scheme;
        };
    }
}
