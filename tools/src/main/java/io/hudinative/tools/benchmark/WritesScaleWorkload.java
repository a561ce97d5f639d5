/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Times statements that write, beside the same on a tenth of the rows and on the same heap. */
final class WritesScaleWorkload implements WriteWorkload {
    @Override
    public String name() {
        return "writes-scale";
    }

    @Override
    public void run(Workshop workshop) throws IOException, InterruptedException, SQLException {
        List<TripsWriter> writers = Stream.of(workshop.trips(), workshop.tenthOfTrips())
                .<TripsWriter>map(trips -> TrinoWriter.hudi(workshop, TrinoWriter.NATIVE + ", " + trips.label(), trips))
                .toList();
        new WriteStatements(workshop, writers).run();
    }
}
