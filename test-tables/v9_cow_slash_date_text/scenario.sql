-- @about text of the form yyyy-MM-dd in a partition that is written as yyyy/MM/dd, which the table records only by its extractor class
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=day;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.datasource.write.slash.separated.date.partitioning=true;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, '2023-12-31'),
    (2, '2024-01-01'),
    (3, '2024-01-02'),
    (4, '2024-06-15'),
    (5, NULL)
    AS t(id, day);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @answers
{"note": "Spark returns the folder's spelling, with slashes. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "day", "type": "string"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "2023-12-31", "v0-1", 100],
    [2, "2024-01-01", "v0-2", 100],
    [3, "2024-01-02", "v0-3", 100],
    [4, "2024-06-15", "v0-4", 100],
    [5, null, "v0-5", 100]]};
