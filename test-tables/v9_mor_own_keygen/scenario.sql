-- @about a user's key generator, whose keys and folders are not the columns' values
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.metadata.record.index.enable=true;
SET hoodie.metadata.record.index.min.filegroup.count=1;
SET hoodie.metadata.record.index.max.filegroup.count=1;
SET hoodie.metadata.index.column.stats.enable=false;
SET hoodie.datasource.write.keygenerator.class=io.hudinative.product.spark.DisguisingKeyGenerator;

-- @history 1
-- @hudi 1.2.0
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
{"note": "Spark takes partition values from the path. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "region", "type": "string"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "east", "v0-1", 100],
    [2, "west", "v1-2", 110],
    [4, "west", "v1-4", 110],
    [5, "east", "v0-5", 100],
    [6, "west", "v1-6", 110]]};
