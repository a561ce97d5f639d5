-- @about a date partition that is written as yyyy/MM/dd
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=day;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.datasource.write.slash.separated.date.partitioning=true;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, DATE '2023-12-31'),
    (2, DATE '2024-01-01'),
    (3, DATE '2024-01-02'),
    (4, DATE '2024-06-15'),
    (5, NULL)
    AS t(id, day);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id % 2 = 0;

-- @answers
{"note": "Spark fails with a ClassCastException. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "day", "type": "date"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "2023-12-31", "v0-1", 100],
    [2, "2024-01-01", "v1-2", 110],
    [3, "2024-01-02", "v0-3", 100],
    [4, "2024-06-15", "v1-4", 110],
    [5, null, "v0-5", 100]]};
