-- @about no meta fields, so log records and deletes find their rows by the key field
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.SimpleKeyGenerator;
SET hoodie.populate.meta.fields=false;
SET hoodie.index.type=SIMPLE;

-- @history 1
-- @hudi 0.15.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'east'),
    (2, 'west'),
    (3, 'east'),
    (4, 'west'),
    (5, 'east'),
    (6, 'west')
    AS t(id, region);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id % 2 = 0;

-- @write delete
SELECT *, concat('v2-', id) AS name, bigint(120) AS ts FROM items WHERE id = 3;

-- @answers
{"note": "Spark fails with a NullPointerException. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "region", "type": "string"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "east", "v0-1", 100],
    [2, "west", "v1-2", 110],
    [4, "west", "v1-4", 110],
    [5, "east", "v0-5", 100],
    [6, "west", "v1-6", 110]]};
