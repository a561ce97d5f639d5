/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.fuzz;

import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.metadata.testing.UnpackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

final class TestParsers {
    private static final Path FINDINGS =
            Path.of(System.getProperty("project.root"), "differential-tests/fuzz-findings");

    /** If a parser rejected its seeds, fuzzing would never get past its first check. */
    @ParameterizedTest
    @EnumSource
    void acceptsItsSeeds(Parser parser) {
        assertThat(parser.seeds(UnpackedTables.folder("v9_mor_event_time")))
                .isNotEmpty()
                .allMatch(parser::accepts);
    }

    /** Each of these inputs once caused an unexpected exception, or ran out of time or memory. */
    @ParameterizedTest
    @MethodSource("findings")
    void refusesWhatFuzzingFound(Path finding) {
        Parser parser = Parser.valueOf(finding.getParent()
                .getFileName()
                .toString()
                .toUpperCase(ENGLISH)
                .replace('-', '_'));
        assertThat(parser.accepts(Seeds.read(finding)))
                .isEqualTo(finding.getFileName().toString().startsWith("valid-"));
    }

    static List<Path> findings() throws IOException {
        try (Stream<Path> files = Files.walk(FINDINGS)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
