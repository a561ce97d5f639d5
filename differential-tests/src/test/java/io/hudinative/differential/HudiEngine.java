/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.connector.testing.SparkProcess;
import io.hudinative.writer.Batch;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import java.util.List;

/** One of Hudi's own engines, as it takes turns with Trino on a {@link TurnTable}. */
interface HudiEngine {
    void upsert(List<Row> rows);

    void delete(List<Row> rows);

    void compact();

    void cleanAndArchive();

    /** Returns the table's rows in the form of {@link TurnTable#texts}. */
    List<String> read();

    record JavaClient(TurnTable table) implements HudiEngine {
        @Override
        public void upsert(List<Row> rows) {
            table.writer().write(Batch.upsert(table.columns(), rows));
        }

        @Override
        public void delete(List<Row> rows) {
            table.writer().write(Batch.delete(table.columns(), rows));
        }

        @Override
        public void compact() {
            HudiWriter writer = table.writer();
            writer.scheduleCompaction().ifPresent(writer::compact);
        }

        @Override
        public void cleanAndArchive() {
            table.writer().clean();
            table.writer().archive();
        }

        @Override
        public List<String> read() {
            return table.texts(table.writer().readWithHudi());
        }

        @Override
        public String toString() {
            return "Hudi's Java client";
        }
    }

    /** Spark has only the settings that the table records, apart from those that make its INSERT an upsert and keep the table version. */
    record Spark(SparkProcess process, TurnTable table) implements HudiEngine {
        @Override
        public void upsert(List<Row> rows) {
            run("SET hoodie.spark.sql.insert.into.operation = upsert");
            run("INSERT INTO %s (_hoodie_is_deleted, %s) SELECT false, * FROM %s"
                    .formatted(table.name(), table.names(), table.values(rows)));
        }

        @Override
        public void delete(List<Row> rows) {
            run("DELETE FROM %s WHERE %s".formatted(table.name(), table.hasKeyOf(rows)));
        }

        @Override
        public void compact() {
            call(
                    "run_compaction",
                    "op => 'scheduleandexecute', options => 'hoodie.compact.inline.max.delta.commits=1'");
        }

        @Override
        public void cleanAndArchive() {
            call("run_clean", "retain_commits => 1");
            call("archive_commits", "min_commits => 2, max_commits => 3, retain_commits => 1");
        }

        @Override
        public List<String> read() {
            return process.query(table.folder(), table.selectText("string") + " FROM snapshot");
        }

        private void call(String procedure, String arguments) {
            run("CALL %s(table => '%s', %s)".formatted(procedure, table.name(), arguments));
        }

        private void run(String sql) {
            if (table.layout().version() < 9) {
                process.execute("SET hoodie.write.auto.upgrade = false");
                process.execute(
                        "SET hoodie.write.table.version = " + table.layout().version());
            }
            process.execute(
                    "CREATE TABLE IF NOT EXISTS %s USING hudi LOCATION '%s'".formatted(table.name(), table.folder()));
            // Spark keeps a table's list of files until it is told of another engine's commits.
            process.execute("REFRESH TABLE " + table.name());
            process.execute(sql);
        }

        @Override
        public String toString() {
            return "Spark";
        }
    }
}
