-- @about TimestampBasedKeyGenerator on text, with no zone
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=created;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.TimestampBasedKeyGenerator;
SET hoodie.keygen.timebased.timestamp.type=DATE_STRING;
SET hoodie.keygen.timebased.input.dateformat=yyyy-MM-dd HH:mm:ss;
SET hoodie.keygen.timebased.output.dateformat=yyyyMMdd;

-- @history 1
-- @hudi 0.15.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, '2023-12-31 23:59:59'),
    (2, '2024-01-01 00:00:00'),
    (3, '2024-01-01 16:59:59'),
    (4, '2024-01-01 17:00:00'),
    (5, '2024-06-15 12:00:00'),
    (6, NULL)
    AS t(id, created);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @answers
{"note": "Spark returns the folder's name as the column's value. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "created", "type": "string"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "2023-12-31 23:59:59", "v0-1", 100],
    [2, "2024-01-01 00:00:00", "v0-2", 100],
    [3, "2024-01-01 16:59:59", "v0-3", 100],
    [4, "2024-01-01 17:00:00", "v0-4", 100],
    [5, "2024-06-15 12:00:00", "v0-5", 100],
    [6, null, "v0-6", 100]]};
