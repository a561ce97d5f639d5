/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Times statements that write, beside Trino's Iceberg connector and Spark with Hudi. */
final class WritesWorkload implements WriteWorkload {
    @Override
    public String name() {
        return "writes";
    }

    @Override
    public void run(Workshop workshop) throws IOException, InterruptedException, SQLException {
        Trips trips = workshop.trips();
        List<TripsWriter> writers = new ArrayList<>(
                List.of(TrinoWriter.hudi(workshop, TrinoWriter.NATIVE, trips), TrinoWriter.iceberg(workshop, trips)));
        if (workshop.hasSpark()) {
            writers.add(SparkWriter.start(workshop, trips, "written_by_spark"));
        }
        new WriteStatements(workshop, writers).run();
    }
}
