/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

/** The catalog's defaults for the session properties that trade a check of the table for speed. */
public class TrustConfig {
    private boolean recordIndexMisses;
    private boolean keyColumns;
    private boolean timeFolders;
    private boolean uniqueKeys;

    public boolean isRecordIndexMisses() {
        return recordIndexMisses;
    }

    @Config("hudi.record-index.trust-misses")
    @ConfigDescription("Take a key that the record index lacks to be absent from the table. This can lose rows")
    public TrustConfig setRecordIndexMisses(boolean recordIndexMisses) {
        this.recordIndexMisses = recordIndexMisses;
        return this;
    }

    public boolean isKeyColumns() {
        return keyColumns;
    }

    @Config("hudi.trust-key-columns")
    @ConfigDescription("Take it that key columns spell each row's record key and bucket. This can lose rows")
    public TrustConfig setKeyColumns(boolean keyColumns) {
        this.keyColumns = keyColumns;
        return this;
    }

    public boolean isTimeFolders() {
        return timeFolders;
    }

    @Config("hudi.trust-time-folders")
    @ConfigDescription("Take it that each row's time lies in its time folder. This can lose rows")
    public TrustConfig setTimeFolders(boolean timeFolders) {
        this.timeFolders = timeFolders;
        return this;
    }

    public boolean isUniqueKeys() {
        return uniqueKeys;
    }

    @Config("hudi.trust-unique-keys")
    @ConfigDescription("Take it that no record key is repeated. This can lose rows")
    public TrustConfig setUniqueKeys(boolean uniqueKeys) {
        this.uniqueKeys = uniqueKeys;
        return this;
    }
}
