/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.load;

import io.hudinative.tools.project.CommandFailure;

/** A measure of the server before the load and after it. */
record Gauge(String name, long atRest, long after, long allowedGrowth) {
    /** Prints all gauges, and then fails if any has grown too much. */
    static void reportAndCheck(Gauge... gauges) {
        System.out.println("| Measure | At rest | After the load | Limit |\n|---|---:|---:|---:|");
        for (Gauge gauge : gauges) {
            System.out.printf("| %s | %s | %s | %s |%n", gauge.name(), gauge.atRest(), gauge.after(), gauge.limit());
        }
        for (Gauge gauge : gauges) {
            if (gauge.after() > gauge.limit()) {
                throw new CommandFailure("the server did not return to rest: %s is %d, above the limit of %d"
                        .formatted(gauge.name(), gauge.after(), gauge.limit()));
            }
        }
    }

    private long limit() {
        return atRest + allowedGrowth;
    }
}
