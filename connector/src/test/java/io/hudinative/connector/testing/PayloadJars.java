/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Builds what an operator puts in {@code hudi.payload.jar-directory}. */
public final class PayloadJars {
    // The build copies them there, so that they stay off the tests' class path.
    private static final Path HUDI_JARS = Path.of("target", "hudi-jars");

    private PayloadJars() {}

    /** Compiles the sources, and returns their jar, which is in {@code work}. */
    public static Path build(Path work, List<Path> sources) throws IOException {
        String classes = work.resolve("classes").toString();
        Path jar = work.resolve("payloads.jar");
        String avro;
        try {
            avro = Path.of(Schema.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
        String classPath = Stream.concat(Stream.of(avro), hudiJars().stream().map(Path::toString))
                .collect(joining(File.pathSeparator));
        run(
                "javac",
                Stream.concat(
                                Stream.of("-proc:none", "-cp", classPath, "-d", classes),
                                sources.stream().map(Path::toString))
                        .toArray(String[]::new));
        run("jar", "--create", "--file", jar.toString(), "-C", classes, ".");
        return jar;
    }

    public static List<Path> hudiJars() throws IOException {
        try (Stream<Path> jars = Files.list(HUDI_JARS)) {
            return jars.toList();
        }
    }

    private static void run(String tool, String... arguments) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        checkState(
                ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments) == 0,
                "%s failed: %s",
                tool,
                output);
    }
}
