/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.stream.Stream;

/** Trino, with this connector or with its Iceberg connector. Both get the same statements. */
record TrinoWriter(Workshop workshop, String name, Trips trips, String catalog, String tableName, String properties)
        implements TripsWriter {
    static final String NATIVE = "native";

    /** Returns the properties of a merge-on-read table with a record index, which never compacts by itself. */
    static String hudiProperties(String... partitionColumns) {
        return "primary_key = ARRAY['uuid'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY[%s], extra_properties = MAP(ARRAY['trino.upkeep', 'hoodie.parquet.compression.codec'], ARRAY['false', '%s'])"
                .formatted(
                        Stream.of(partitionColumns)
                                .map(column -> "'" + column + "'")
                                .collect(joining(", ")),
                        Scratch.CODEC);
    }

    static TrinoWriter hudi(Workshop workshop, String name, Trips trips) {
        return new TrinoWriter(workshop, name, trips, Scratch.HUDI, trips.name(), hudiProperties("city"));
    }

    static TrinoWriter iceberg(Workshop workshop, Trips trips) {
        return new TrinoWriter(
                workshop, "Iceberg", trips, Scratch.ICEBERG, trips.name(), "partitioning = ARRAY['city']");
    }

    @Override
    public int rounds(int ofTrino, int ofSpark) {
        return workshop.rounds(ofTrino);
    }

    @Override
    public String table() {
        return workshop.in(catalog, tableName);
    }

    @Override
    public void dropIfExists() throws SQLException {
        workshop.execute("DROP TABLE IF EXISTS " + table());
    }

    @Override
    public void create() throws SQLException {
        workshop.execute("CREATE TABLE %s WITH (%s) AS SELECT * FROM %s".formatted(table(), properties, trips.table()));
    }

    @Override
    public void checkIndexes() throws SQLException {
        if (catalog.equals(Scratch.HUDI)) {
            workshop.checkRecordIndex(tableName, true);
        }
    }

    @Override
    public void merge(Trips updates, int lot) throws SQLException {
        String assignments = BenchmarkTable.trips(0).dataColumns().stream()
                .map(BenchmarkTable.Column::name)
                .filter(column -> !column.equals("uuid"))
                .map(column -> column + " = source." + column)
                .collect(joining(", "));
        workshop.execute(
                "MERGE INTO %s target USING (SELECT * FROM %s WHERE lot = %d) source ON target.uuid = source.uuid WHEN MATCHED THEN UPDATE SET %s"
                        .formatted(table(), updates.table(), lot, assignments));
    }

    @Override
    public void update(String key) throws SQLException {
        updateWhere("uuid = '%s'".formatted(key));
    }

    void updateWhere(String condition) throws SQLException {
        workshop.execute("UPDATE %s SET %s WHERE %s".formatted(table(), Trips.ASSIGNMENTS, condition));
    }
}
