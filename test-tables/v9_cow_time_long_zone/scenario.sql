-- @about TimestampBasedKeyGenerator on seconds, by the hour in Los Angeles: both changes of the clocks, a time before 1970, and null
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=created;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.TimestampBasedKeyGenerator;
SET hoodie.keygen.timebased.timestamp.type=UNIX_TIMESTAMP;
SET hoodie.keygen.timebased.output.dateformat=yyyy-MM-dd-HH;
SET hoodie.keygen.timebased.timezone=America/Los_Angeles;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 1710064799L),
    (2, 1710064800L),
    (3, 1730620800L),
    (4, 1730624400L),
    (5, 1730627999L),
    (6, 1730628000L),
    (7, -1L),
    (8, NULL)
    AS t(id, created);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @answers
{"note": "Spark returns the partition column as text. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "created", "type": "bigint"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, 1710064799, "v0-1", 100],
    [2, 1710064800, "v0-2", 100],
    [3, 1730620800, "v0-3", 100],
    [4, 1730624400, "v0-4", 100],
    [5, 1730627999, "v0-5", 100],
    [6, 1730628000, "v0-6", 100],
    [7, -1, "v0-7", 100],
    [8, null, "v0-8", 100]]};
