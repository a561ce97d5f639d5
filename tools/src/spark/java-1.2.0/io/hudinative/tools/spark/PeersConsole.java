/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

/** Answers the benchmark's questions. It adds Hudi's file group reader, which older releases lack, to {@link SqlConsole}. */
public final class PeersConsole {
    private PeersConsole() {}

    public static void main(String[] arguments) {
        SqlConsole.serve(table -> new FileGroupAggregate(table).compute());
    }
}
