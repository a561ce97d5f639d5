/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How writers spell a partition's folder. */
public final class PartitionPaths {
    private static final CharMatcher SLASH = CharMatcher.is('/');
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

    private PartitionPaths() {}

    public static boolean hasEscapes(String text) {
        return ESCAPES.matcher(text).find();
    }

    /** The folder that writers make of a partition path: it has no slash at its end, and no two in a row. */
    public static String folder(String path) {
        return path.contains("//") || path.endsWith("/") ? SLASH.trimTrailingFrom(SLASH.collapseFrom(path, '/')) : path;
    }

    /** Undoes %XX escapes, and leaves everything else, plus signs included, as it is. */
    public static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPES.matcher(text)
                        .replaceAll(run -> Matcher.quoteReplacement(
                                new String(HexFormat.of().parseHex(run.group().replace("%", "")), UTF_8)));
    }
}
