-- @about boolean, decimal and timestamp partition columns, through the row writer and the Avro writer
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=paid,rate,created;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.ComplexKeyGenerator;
SET hoodie.datasource.write.hive_style_partitioning=true;
SET hoodie.datasource.write.partitionpath.urlencode=true;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, true, 1.50, TIMESTAMP '2024-01-01 10:00:00.123456'),
    (2, false, -0.05, TIMESTAMP '2024-01-02 00:00:00'),
    (3, NULL, NULL, NULL),
    (4, true, 100.00, TIMESTAMP '2024-01-01 10:00:00.123456'),
    (5, false, 1.50, TIMESTAMP '1969-12-31 23:59:59')
    AS t(id, paid, rate, created);

-- @write bulk_insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items WHERE id <= 2;

-- @write insert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id > 2;

-- @write upsert
SELECT *, concat('v2-', id) AS name, bigint(120) AS ts FROM items WHERE id = 4;

-- @answers
{"note": "Spark takes partition values from the path, so its timestamps are cut short or null. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "paid", "type": "boolean"}, {"name": "rate", "type": "decimal(5,2)"}, {"name": "created", "type": "timestamp"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, true, "1.50", "2024-01-01 10:00:00.123456", "v0-1", 100],
    [2, false, "-0.05", "2024-01-02 00:00:00.000000", "v0-2", 100],
    [3, null, null, null, "v1-3", 110],
    [4, true, "100.00", "2024-01-01 10:00:00.123456", "v2-4", 120],
    [5, false, "1.50", "1969-12-31 23:59:59.000000", "v1-5", 110]]};
