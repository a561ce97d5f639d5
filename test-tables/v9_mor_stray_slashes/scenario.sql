-- @about partition values that end in a slash or hold two in a row, which no folder name can keep
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=site;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'a'),
    (2, 'b/'),
    (3, 'c//d'),
    (4, 'a/e')
    AS t(id, site);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id <= 3;

-- @answers
{"note": "Spark misses the partition that lies in another's folder. These are the committed rows, with each site spelled as its folder is, as Spark spells it too.",
"columns": [{"name": "id", "type": "int"}, {"name": "site", "type": "string"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "a", "v1-1", 110],
    [2, "b", "v1-2", 110],
    [3, "c/d", "v1-3", 110],
    [4, "a/e", "v0-4", 100]]};
