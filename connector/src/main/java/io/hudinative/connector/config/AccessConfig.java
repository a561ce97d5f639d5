/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

/** Sets what the connector withholds on a server with access control. docs/access-control.md gives the reasons. */
public class AccessConfig {
    private boolean assumeAccessControl;
    private boolean allowRepeatingColumns;
    private boolean allowValueRanges;
    private boolean allowReplacingInserts;

    public boolean isAssumeAccessControl() {
        return assumeAccessControl;
    }

    @Config("hudi.assume-access-control")
    @ConfigDescription("The server has access rules, although its configuration names no file for them")
    public AccessConfig setAssumeAccessControl(boolean assumeAccessControl) {
        this.assumeAccessControl = assumeAccessControl;
        return this;
    }

    public boolean isAllowRepeatingColumns() {
        return allowRepeatingColumns;
    }

    @Config("hudi.allow-repeating-columns")
    @ConfigDescription("Under access control, show the columns that repeat the values of key and partition columns")
    public AccessConfig setAllowRepeatingColumns(boolean allowRepeatingColumns) {
        this.allowRepeatingColumns = allowRepeatingColumns;
        return this;
    }

    public boolean isAllowValueRanges() {
        return allowValueRanges;
    }

    @Config("hudi.allow-value-ranges")
    @ConfigDescription("Under access control, give the optimizer and SHOW STATS each column's lowest and highest value")
    public AccessConfig setAllowValueRanges(boolean allowValueRanges) {
        this.allowValueRanges = allowValueRanges;
        return this;
    }

    public boolean isAllowReplacingInserts() {
        return allowReplacingInserts;
    }

    @Config("hudi.allow-replacing-inserts")
    @ConfigDescription(
            "Under access control, let an INSERT replace stored rows, whatever the user's other rights and row filters")
    public AccessConfig setAllowReplacingInserts(boolean allowReplacingInserts) {
        this.allowReplacingInserts = allowReplacingInserts;
        return this;
    }
}
