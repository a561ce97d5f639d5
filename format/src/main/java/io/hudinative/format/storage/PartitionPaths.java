/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts between a partition's path as Hudi records it, its folder, and its unescaped text. */
public final class PartitionPaths {
    private static final CharMatcher SLASH = CharMatcher.is('/');
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

    private static final Pattern ESCAPED_CHARACTER = Pattern.compile("[\\p{Cntrl}\"#%'*/:=?\\\\{\\[\\]^]");

    private PartitionPaths() {}

    /** Escapes a value as Hudi does in a table with URL-encoded paths: {@code a/b c} becomes {@code a%2Fb c}. */
    public static String escape(String text) {
        return ESCAPED_CHARACTER
                .matcher(text)
                .replaceAll(found -> "%%%02X".formatted(found.group().codePointAt(0)));
    }

    public static boolean hasEscapes(String text) {
        return ESCAPES.matcher(text).find();
    }

    /** Returns the folder that writers create for a partition path. For example, {@code a//b/} becomes {@code a/b}. */
    public static String folder(String path) {
        return path.contains("//") || path.endsWith("/") ? SLASH.trimTrailingFrom(SLASH.collapseFrom(path, '/')) : path;
    }

    /** Decodes %XX escapes. Unlike a URL decoder, it leaves plus signs and stray percent signs as they are. */
    public static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPES.matcher(text)
                        .replaceAll(run -> Matcher.quoteReplacement(
                                new String(HexFormat.of().parseHex(run.group().replace("%", "")), UTF_8)));
    }
}
