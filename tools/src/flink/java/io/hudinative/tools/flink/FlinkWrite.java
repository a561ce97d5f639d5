/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.flink;

import java.nio.file.Path;
import java.util.List;

/** The command of bin/flink-write. Its arguments are the folder of the tables, and the scenarios. */
public final class FlinkWrite {
    private FlinkWrite() {}

    public static void main(String[] arguments) {
        Path out = Path.of(arguments[0]).toAbsolutePath().normalize();
        int status = 0;
        for (String scenario : List.of(arguments).subList(1, arguments.length)) {
            try {
                new ScenarioRunner(Path.of(scenario).toAbsolutePath(), out).run();
                System.out.println("done " + scenario);
            } catch (Exception | LinkageError e) {
                System.err.println("FAILED " + scenario);
                e.printStackTrace();
                status = 1;
            }
        }
        // Hudi leaves threads running that would keep the JVM alive.
        System.exit(status);
    }
}
