-- @about a log compaction of updates and deletes, and later updates
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.compact.inline=false;

-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'east'),
    (2, 'east'),
    (3, 'east'),
    (4, 'east'),
    (5, 'east'),
    (6, 'east')
    AS t(id, region);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id <= 3;

-- @write delete hoodie.log.compaction.inline=true hoodie.log.compaction.enable=true hoodie.log.compaction.blocks.threshold=2
SELECT *, concat('v2-', id) AS name, bigint(120) AS ts FROM items WHERE id IN (3, 4);

-- @write upsert hoodie.log.compaction.inline=true hoodie.log.compaction.enable=true hoodie.log.compaction.blocks.threshold=2
SELECT *, concat('v3-', id) AS name, bigint(130) AS ts FROM items WHERE id IN (2, 5);

-- @write upsert
SELECT *, concat('v4-', id) AS name, bigint(140) AS ts FROM items WHERE id = 5;
