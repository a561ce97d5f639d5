-- @about CustomKeyGenerator with a SIMPLE and a TIMESTAMP field, and no zone; version 6 does not record which field is which
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region:SIMPLE,created:TIMESTAMP;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.CustomKeyGenerator;
SET hoodie.keygen.timebased.timestamp.type=EPOCHMILLISECONDS;
SET hoodie.keygen.timebased.output.dateformat=yyyy/MM/dd;

-- @history 1
-- @hudi 0.15.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'east', 1704067199999L),
    (2, 'east', 1704067200000L),
    (3, 'east', 1704070800000L),
    (4, 'west', 1704067200000L),
    (5, 'west', 1709251200000L),
    (6, 'a/b', 1709251200000L),
    (7, NULL, 1717200000000L)
    AS t(id, region, created);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id % 2 = 0;

-- @write delete
SELECT *, concat('v2-', id) AS name, bigint(120) AS ts FROM items WHERE id = 3;

-- @answers
{"note": "Spark fails to parse these paths. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "region", "type": "string"}, {"name": "created", "type": "bigint"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "east", 1704067199999, "v0-1", 100],
    [2, "east", 1704067200000, "v1-2", 110],
    [4, "west", 1704067200000, "v1-4", 110],
    [5, "west", 1709251200000, "v0-5", 100],
    [6, "a/b", 1709251200000, "v1-6", 110],
    [7, null, 1717200000000, "v0-7", 100]]};
