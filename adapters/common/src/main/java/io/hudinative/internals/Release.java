/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.spi.Plugin;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.stream.IntStream;

/**
 * Compares the running Trino with the releases that this zip was built for. The check uses only the JDK, as the zip's
 * libraries may not even load on another release.
 *
 * @param server is the server's version with any suffix of a distribution, such as {@code 476-amzn-1}
 */
public record Release(String pluginVersion, int first, int last, String server) {
    public static Release current() {
        try (InputStream build = Release.class.getResourceAsStream("build.properties");
                InputStream spi = Plugin.class.getResourceAsStream("trino-spi-version.txt")) {
            Properties built = new Properties();
            built.load(build);
            return new Release(
                    built.getProperty("version"),
                    Integer.parseInt(built.getProperty("first")),
                    Integer.parseInt(built.getProperty("last")),
                    new String(spi.readAllBytes(), UTF_8).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void checkSupported() {
        if (IntStream.rangeClosed(first, last).noneMatch(release -> server.matches(release + "(\\D.*)?"))) {
            throw new IllegalStateException(
                    "This zip of trino-hudi-native %s is for Trino %s, but the server is Trino %s. Install the zip for that release"
                            .formatted(pluginVersion, span(), server));
        }
    }

    public String span() {
        return first == last ? String.valueOf(first) : first + " to " + last;
    }
}
