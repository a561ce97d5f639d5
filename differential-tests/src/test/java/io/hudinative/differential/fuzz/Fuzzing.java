/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.fuzz;

import static java.util.Locale.ENGLISH;

import com.google.common.hash.Hashing;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What bin/fuzz runs: Jazzer's target, and a main class that writes its seeds. The property fuzz.parser names the
 * parser.
 */
public final class Fuzzing {
    private static final int SEEDS_PER_TABLE = 3;
    private static final Parser PARSER = Parser.valueOf(
            System.getProperty("fuzz.parser").toUpperCase(ENGLISH).replace('-', '_'));

    private Fuzzing() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        PARSER.accepts(bytes);
    }

    /** @param arguments the folder for the seeds */
    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        for (String table : TestTables.names()) {
            for (byte[] seed : PARSER.seeds(UnpackedTables.folder(table))
                    .filter(bytes -> bytes.length <= Seeds.MAX_BYTES)
                    .limit(SEEDS_PER_TABLE)
                    .toList()) {
                Files.write(folder.resolve(Hashing.murmur3_128().hashBytes(seed).toString()), seed);
            }
        }
    }
}
