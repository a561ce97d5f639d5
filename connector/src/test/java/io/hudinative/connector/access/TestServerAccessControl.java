/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestServerAccessControl {
    private static final Map<String, String> LAUNCHED = Map.of("config", "etc/config.properties");

    @TempDir
    private Path home;

    @ParameterizedTest
    @CsvSource({"file, true", "opa, true", "${ENV:NAME}, true", "allow-all, false", "read-only, false"})
    void findsTheDefaultFile(String name, boolean hasRules) throws IOException {
        write("etc/config.properties", "coordinator=true");
        assertThat(ServerAccessControl.hasRules(home, LAUNCHED)).isFalse();
        write("etc/access-control.properties", "access-control.name = " + name + " \r\n");
        assertThat(ServerAccessControl.hasRules(home, LAUNCHED)).isEqualTo(hasRules);
    }

    @Test
    void findsTheFilesThatTheConfigurationNames() throws IOException {
        write("etc/open.properties", "access-control.name=allow-all");
        write("etc/rules.properties", "access-control.name=ranger");
        write("etc/config.properties", "access-control.config-files=etc/open.properties");
        assertThat(ServerAccessControl.hasRules(home, LAUNCHED)).isFalse();
        assertThat(ServerAccessControl.hasRules(home, Map.of("access-control.config-files", "etc/rules.properties")))
                .isTrue();
        write("etc/config.properties", "access-control.config-files=etc/open.properties, etc/rules.properties");
        assertThat(ServerAccessControl.hasRules(home, LAUNCHED)).isTrue();
    }

    @Test
    void aFileThatCannotBeReadCountsAsRules() throws IOException {
        write("etc/config.properties", "access-control.config-files=${ENV:RULES}");
        assertThat(ServerAccessControl.hasRules(home, LAUNCHED)).isTrue();
    }

    private void write(String file, String content) throws IOException {
        Files.createDirectories(home.resolve("etc"));
        Files.writeString(home.resolve(file), content);
    }
}
