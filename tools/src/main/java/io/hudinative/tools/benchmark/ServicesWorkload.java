/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.Folders;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;

/** Times compaction and the building of a record index. Spark works on a copy of the very files that this connector gets. */
final class ServicesWorkload implements WriteWorkload {
    @Override
    public String name() {
        return "services";
    }

    @Override
    public void run(Workshop workshop) throws IOException, InterruptedException, SQLException {
        Trips trips = workshop.trips();
        Optional<SparkWriter> spark = workshop.hasSpark()
                ? Optional.of(SparkWriter.start(workshop, trips, "served_by_spark"))
                : Optional.empty();
        TrinoWriter original = TrinoWriter.hudi(workshop, TrinoWriter.NATIVE, trips);
        original.create();
        // The index is built on the table as it is before any update.
        Folders.copy(workshop.hudiFolder(original.tableName()), workshop.hudiFolder("unindexed"));

        Compactions compactions = new Compactions(workshop, trips, spark);
        compactions.afterRandomUpdates(original);
        compactions.afterUpdatesToFewRowGroups();
        new IndexBuilds(workshop, spark).run("unindexed");
    }
}
