/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import java.util.HexFormat;

/** Names a fact among those of its table, by 128 bits of a hash of its kind, version and key. */
record FactName(long high, long low) {
    static final int BYTES = 2 * Long.BYTES;

    static FactName parse(String hex) {
        return new FactName(HexFormat.fromHexDigitsToLong(hex, 0, 16), HexFormat.fromHexDigitsToLong(hex, 16, 32));
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
