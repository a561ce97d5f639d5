/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.Folders;
import java.io.IOException;
import java.sql.SQLException;

/** Spark SQL with Hudi, on a table in the scratch warehouse, where Trino then checks its rows. */
record SparkWriter(Workshop workshop, HudiPeers spark, Trips trips, String tableName) implements TripsWriter {
    static final String NAME = "Spark with Hudi";

    /** Starts Spark if need be, and has it read the staged rows once, so that no timed statement is its first. */
    static SparkWriter start(Workshop workshop, Trips trips, String tableName) throws IOException {
        HudiPeers spark = workshop.arena().peers();
        spark.execute(
                "SET hoodie.parquet.compression.codec=" + Scratch.CODEC,
                "SET hoodie.write.markers.type=DIRECT",
                "SET hoodie.compact.inline=false",
                "SET hoodie.enable.data.skipping=true");
        SparkWriter writer = new SparkWriter(workshop, spark, trips, tableName);
        writer.useRecordIndex(true);
        spark.execute(
                writer.view(trips),
                "CACHE TABLE sample AS SELECT * FROM %s LIMIT 1".formatted(trips.name()),
                "DROP VIEW sample");
        return writer;
    }

    /** Has writes keep the record index and find keys by it, and has an UPDATE find its row by it. */
    void useRecordIndex(boolean on) {
        spark.execute(
                "SET hoodie.metadata.record.index.enable=" + on,
                "SET hoodie.index.type=" + (on ? "RECORD_INDEX" : "GLOBAL_SIMPLE"));
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public int rounds(int ofTrino, int ofSpark) {
        return workshop.sparkRounds(ofSpark);
    }

    @Override
    public String table() {
        return workshop.hudi(tableName);
    }

    @Override
    public void dropIfExists() throws IOException {
        spark.execute("DROP TABLE IF EXISTS " + tableName);
        Folders.deleteIfExists(workshop.hudiFolder(tableName));
    }

    /** The table takes the lock that a table of this connector takes, and so has the same waits for clock skew. */
    @Override
    public void create() {
        spark.execute("""
                CREATE TABLE %s USING hudi PARTITIONED BY (city) LOCATION '%s' TBLPROPERTIES (
                    type = 'mor', primaryKey = 'uuid', preCombineField = 'ts',
                    'hoodie.write.concurrency.mode' = 'OPTIMISTIC_CONCURRENCY_CONTROL',
                    'hoodie.clean.failed.writes.policy' = 'LAZY',
                    'hoodie.write.lock.provider' = 'org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider')
                AS SELECT %s FROM %s""".formatted(tableName, workshop.hudiFolder(tableName), Trips.COLUMNS, trips.name()));
    }

    /** Makes the table a copy of one that Trino has written. */
    void copyFrom(String original) throws IOException {
        dropIfExists();
        Folders.copy(workshop.hudiFolder(original), workshop.hudiFolder(tableName));
        spark.execute("CREATE TABLE %s USING hudi LOCATION '%s'".formatted(tableName, workshop.hudiFolder(tableName)));
    }

    @Override
    public void checkIndexes() throws SQLException {
        workshop.checkRecordIndex(tableName, true);
    }

    @Override
    public void merge(Trips updates, int lot) {
        spark.execute(
                view(updates),
                "MERGE INTO %s target USING (SELECT %s FROM %s WHERE lot = %d) source ON target.uuid = source.uuid WHEN MATCHED THEN UPDATE SET *"
                        .formatted(tableName, Trips.COLUMNS, updates.name(), lot));
    }

    @Override
    public void update(String key) {
        spark.execute("UPDATE %s SET %s WHERE uuid = '%s'".formatted(tableName, Trips.ASSIGNMENTS, key));
    }

    void compact() {
        spark.execute(
                "CALL run_compaction(op => 'scheduleandexecute', table => '%s', options => 'hoodie.compact.inline.max.delta.commits=1,hoodie.parquet.compression.codec=%s')"
                        .formatted(tableName, Scratch.CODEC));
    }

    void createRecordIndex() {
        spark.execute("CREATE INDEX record_index ON %s (uuid)".formatted(tableName));
    }

    private String view(Trips staged) {
        return "CREATE OR REPLACE TEMPORARY VIEW %s USING parquet OPTIONS (path '%s', recursiveFileLookup 'true')"
                .formatted(staged.name(), staged.files(workshop.scratch()));
    }
}
