-- @about a savepointed commit stays on the timeline while later ones, whose files are live, are archived
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.cleaner.commits.retained=1;
SET hoodie.keep.min.commits=2;
SET hoodie.keep.max.commits=3;
SET hoodie.commits.archival.batch=1;
SET hoodie.archive.beyond.savepoint=true;

-- @history 1
-- @hudi 0.15.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'east'),
    (2, 'west'),
    (3, 'north'),
    (4, 'south')
    AS t(id, region);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items WHERE id <= 2;

CALL create_savepoint(path => '${path}', commit_time => '${commit:1}');

-- These two commits are archived, and their files stay live.
-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id IN (2, 3);

-- @write upsert
SELECT *, concat('v2-', id) AS name, bigint(120) AS ts FROM items WHERE id = 1;

-- @write upsert
SELECT *, concat('v3-', id) AS name, bigint(130) AS ts FROM items WHERE id = 4;

-- @write upsert
SELECT *, concat('v4-', id) AS name, bigint(140) AS ts FROM items WHERE id = 4;

-- @write upsert
SELECT *, concat('v5-', id) AS name, bigint(150) AS ts FROM items WHERE id = 4;

-- @answers
{"note": "Spark ignores the files of the archived commits that follow the savepoint. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "region", "type": "string"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "east", "v2-1", 120],
    [2, "west", "v1-2", 110],
    [3, "north", "v1-3", 110],
    [4, "south", "v5-4", 150]]};
