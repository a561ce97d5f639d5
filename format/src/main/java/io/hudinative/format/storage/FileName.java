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
 * The parts of the name of a base file, {@code fileId_token_instant.parquet}, or of a log file,
 * {@code .fileId_instant.log.version_token}.
 *
 * @param fileId the id of the file group, which all versions of a base file and their logs share
 * @param instant the commit that wrote the file. For a log before table version 8, it is the instant of the log's file
 *     slice instead
 * @param version the log's sequence number, or zero for a base file
 * @param token tells apart the files of different tasks and attempts of one write
 */
public record FileName(String fileId, InstantTime instant, boolean log, int version, String token) {
    public static final Comparator<FileName> LOG_ORDER =
            comparing(FileName::instant).thenComparingInt(FileName::version).thenComparing(FileName::token);

    private static final Pattern LOG = Pattern.compile("\\.(.+)_(\\d+)\\.log\\.(\\d{1,9})(?:_(\\d+-\\d+-\\d+))?");
    private static final Pattern EXTERNAL = Pattern.compile("(.+?)_(\\d+)(?:_fg%3D(.+))?_hudiext");
    private static final Pattern FIXED_ID = Pattern.compile("\\d{8}-0000-0000-0000-0{12}.*");
    private static final Set<String> BASE_FORMATS = Set.of("parquet", "orc", "hfile", "lance");

    /** Parses the name of a base or log file. Returns empty for any other file, including change data capture logs. */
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
        // Base file names are parsed without a regular expression, because this runs for every file of a table.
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

    /**
     * Returns the name by which a partition knows the file at this path. The name of an {@link #external} file includes
     * the folders between the partition and the file.
     */
    public static String of(String partition, String path) {
        String folder = StoredFile.join(partition, "");
        return path.substring(external(path) && path.startsWith(folder) ? folder.length() : path.lastIndexOf('/') + 1);
    }

    /** Returns the path of the named file relative to its partition. Only for an external file is it not the name. */
    public static String onStorage(String name) {
        if (!external(name)) {
            return name;
        }
        Matcher parts = EXTERNAL.matcher(name);
        return parts.matches() ? parts.group(1) : name;
    }

    /**
     * Returns whether the name refers to a data file of another table format, such as Iceberg. Apache XTable registers
     * such a file with a suffix that its name in storage does not have.
     */
    public static boolean external(String name) {
        return name.endsWith("_hudiext");
    }

    /**
     * Returns whether the file id is that of a bucket under non-blocking concurrency control. Writers derive such an id
     * from the bucket's number alone, so several can use it without having seen each other's commits.
     */
    public static boolean isFixedId(String fileId) {
        return FIXED_ID.matcher(fileId).matches();
    }

    public static boolean isLog(String name) {
        return parse(name).filter(FileName::log).isPresent();
    }

    public static Optional<FileName> ofBaseFile(String name) {
        return parse(name).filter(parsed -> !parsed.log());
    }

    /** The inverse of {@link #parse}. A base file gets the extension, and a log has none. */
    public String format(String extension) {
        return log
                ? ".%s_%s.log.%s_%s".formatted(fileId, instant, version, token)
                : "%s_%s_%s.%s".formatted(fileId, token, instant, extension);
    }
}
