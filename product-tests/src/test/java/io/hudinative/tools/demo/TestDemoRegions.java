/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

import static io.hudinative.product.project.Scripts.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.product.project.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
final class TestDemoRegions {
    /** With no terminal, the CLI runs what it gets on standard input. */
    @Test
    void theSuggestedQueriesShowTheLag() throws IOException, InterruptedException {
        Outcome outcome = Outcome.of(script("demo", "--regions"), Suggestions.FOR_LAGGING_REPLICA);

        assertThat(String.join("\n", outcome.success()))
                .containsPattern("east.*primary.*healthy")
                // The lag is the age of the missing commit, which is days old.
                .containsPattern("west.*replica.*healthy.*\"[1-9]\\d* [0-9:.]+\",\"8\"")
                .containsSubsequence("regionBytes.east", "regionBytes.west", "1960", "2000");
        Matcher folder = Pattern.compile("mv (\\S+)/east ").matcher(String.join("\n", outcome.errors()));
        assertThat(folder.find()).as("%s", outcome).isTrue();
        assertThat(Path.of(folder.group(1))).doesNotExist();
    }

    @Test
    void takesNoWarehouse() throws IOException, InterruptedException {
        assertThat(Outcome.of(script("demo", "--regions", "--warehouse", ".")).oneLineFailure())
                .isEqualTo("demo: --regions uses the sample lake, so it cannot be used with --warehouse");
    }
}
