/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static java.util.Comparator.comparing;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.hudinative.format.time.InstantTime;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the name of a base or log file says.
 *
 * @param instant of a log: its slice's instant before table version 8, and its own commit's since
 * @param version of a log; zero for a base file
 */
public record FileName(String fileId, InstantTime instant, boolean log, int version, String token) {
    public static final Comparator<FileName> LOG_ORDER =
            comparing(FileName::instant).thenComparingInt(FileName::version).thenComparing(FileName::token);

    private static final Pattern LOG = Pattern.compile("\\.(.+)_(\\d+)\\.log\\.(\\d{1,9})(?:_(\\d+-\\d+-\\d+))?");
    private static final Pattern EXTERNAL = Pattern.compile("(.+?)_(\\d+)(?:_fg%3D(.+))?_hudiext");
    private static final Pattern FIXED_ID = Pattern.compile("\\d{8}-0000-0000-0000-0{12}.*");
    private static final Set<String> BASE_FORMATS = Set.of("parquet", "orc", "hfile", "lance");

    /** Empty for every other file, change data capture logs included. */
    public static Optional<FileName> parse(String name) {
        if (external(name)) {
            Matcher parts = EXTERNAL.matcher(name);
            if (!parts.matches()) {
                return Optional.empty();
            }
            String realName = parts.group(1).substring(parts.group(1).lastIndexOf('/') + 1);
            String fileId =
                    parts.group(3) == null ? realName : PartitionPaths.unescape(parts.group(3)) + "/" + realName;
            return Optional.of(new FileName(fileId, InstantTime.of(parts.group(2)), false, 0, ""));
        }
        if (name.startsWith(".")) {
            Matcher parts = LOG.matcher(name);
            if (!parts.matches()) {
                return Optional.empty();
            }
            int version = Integer.parseInt(parts.group(3));
            String token = Strings.nullToEmpty(parts.group(4));
            return Optional.of(new FileName(parts.group(1), InstantTime.of(parts.group(2)), true, version, token));
        }
        // By hand, as this runs for every file of a table.
        int extension = name.lastIndexOf('.');
        int instant = name.lastIndexOf('_', extension);
        int token = name.lastIndexOf('_', instant - 1);
        if (token <= 0 || extension == instant + 1 || !BASE_FORMATS.contains(name.substring(extension + 1))) {
            return Optional.empty();
        }
        String time = name.substring(instant + 1, extension);
        return CharMatcher.inRange('0', '9').matchesAllOf(time)
                ? Optional.of(new FileName(
                        name.substring(0, token), InstantTime.of(time), false, 0, name.substring(token + 1, instant)))
                : Optional.empty();
    }

    /** The name of the file at this path. An external file's starts with the folders between the partition and it. */
    public static String of(String partition, String path) {
        String folder = StoredFile.join(partition, "");
        return path.substring(external(path) && path.startsWith(folder) ? folder.length() : path.lastIndexOf('/') + 1);
    }

    /** Where the file of this name lies, relative to its partition. */
    public static String onStorage(String name) {
        if (!external(name)) {
            return name;
        }
        Matcher parts = EXTERNAL.matcher(name);
        return parts.matches() ? parts.group(1) : name;
    }

    /** Whether it names another table format's file, as XTable registers them. */
    public static boolean external(String name) {
        return name.endsWith("_hudiext");
    }

    /** Whether it is a bucket's id under non-blocking concurrency control, which writers know without any commit. */
    public static boolean isFixedId(String fileId) {
        return FIXED_ID.matcher(fileId).matches();
    }

    public static boolean isLog(String name) {
        return parse(name).filter(FileName::log).isPresent();
    }

    public static Optional<FileName> ofBaseFile(String name) {
        return parse(name).filter(parsed -> !parsed.log());
    }
}
