/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import java.nio.file.Path;
import java.util.Optional;

/** Names the client of a key management service (KMS), for files whose keys that service has wrapped. */
public class KmsConfig {
    static final String JAR_DIRECTORY = "hudi.kms.jar-directory";
    static final String CONFIG_FILE = "hudi.kms.config-file";

    private Optional<Path> jarDirectory = Optional.empty();
    private Optional<Path> configFile = Optional.empty();

    public Optional<Path> getJarDirectory() {
        return jarDirectory;
    }

    @Config(JAR_DIRECTORY)
    @ConfigDescription("Folder with the jars of the KMS client, of parquet-hadoop and of Hadoop's client")
    public KmsConfig setJarDirectory(String jarDirectory) {
        this.jarDirectory = Optional.ofNullable(jarDirectory).map(String::strip).map(Path::of);
        return this;
    }

    public Optional<Path> getConfigFile() {
        return configFile;
    }

    @Config(CONFIG_FILE)
    @ConfigDescription("Properties file with the parquet.encryption.* settings that the writers use")
    public KmsConfig setConfigFile(String configFile) {
        this.configFile = Optional.ofNullable(configFile).map(String::strip).map(Path::of);
        return this;
    }
}
