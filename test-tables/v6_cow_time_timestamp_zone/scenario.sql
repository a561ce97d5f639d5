-- @about TimestampBasedKeyGenerator on a timestamp, by the month in Kolkata
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=created;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.TimestampBasedKeyGenerator;
SET hoodie.keygen.timebased.timestamp.type=SCALAR;
SET hoodie.keygen.timebased.timestamp.scalar.time.unit=microseconds;
SET hoodie.keygen.timebased.output.dateformat=yyyy-MM;
SET hoodie.keygen.timebased.timezone=Asia/Kolkata;

-- @history 1
-- @hudi 0.15.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, TIMESTAMP '2023-12-31 18:29:59.999999'),
    (2, TIMESTAMP '2023-12-31 18:30:00'),
    (3, TIMESTAMP '2023-12-31 23:59:59.999999'),
    (4, TIMESTAMP '2024-01-01 00:00:00'),
    (5, TIMESTAMP '2024-06-15 12:00:00'),
    (6, TIMESTAMP '1969-12-31 23:59:59.9995')
    AS t(id, created);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @answers
{"note": "Spark fails with a ClassCastException. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "created", "type": "timestamp"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "2023-12-31 18:29:59.999999", "v0-1", 100],
    [2, "2023-12-31 18:30:00.000000", "v0-2", 100],
    [3, "2023-12-31 23:59:59.999999", "v0-3", 100],
    [4, "2024-01-01 00:00:00.000000", "v0-4", 100],
    [5, "2024-06-15 12:00:00.000000", "v0-5", 100],
    [6, "1969-12-31 23:59:59.999500", "v0-6", 100]]};
