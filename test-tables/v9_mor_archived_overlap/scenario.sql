-- @about a write starts before a compaction, completes after it, and is then archived: only the history tells that its log is not in the base file
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.cleaner.commits.retained=1;
SET hoodie.keep.min.commits=2;
SET hoodie.keep.max.commits=3;
SET hoodie.commits.archival.batch=1;
SET hoodie.compact.inline=false;
SET hoodie.index.type=BUCKET;
SET hoodie.bucket.index.num.buckets=1;
SET hoodie.table.type=MERGE_ON_READ;
SET hoodie.write.concurrency.mode=NON_BLOCKING_CONCURRENCY_CONTROL;
SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;
SET hoodie.cleaner.policy.failed.writes=LAZY;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'east'),
    (2, 'east'),
    (3, 'east'),
    (4, 'west')
    AS t(id, region);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items WHERE id <= 3;

-- @slow 20
-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id = 1;

-- @write upsert hoodie.compact.inline=true hoodie.compact.inline.max.delta.commits=1
SELECT *, concat('v2-', id) AS name, bigint(120) AS ts FROM items WHERE id = 2;

-- @join

-- Only the other partition is written and compacted from here on.
-- @write upsert
SELECT *, concat('v3-', id) AS name, bigint(130) AS ts FROM items WHERE id = 4;

-- @write upsert hoodie.compact.inline=true hoodie.compact.inline.max.delta.commits=1 hoodie.compaction.strategy=org.apache.hudi.table.action.compact.strategy.PartitionRegexBasedCompactionStrategy hoodie.compaction.partition.path.regex=west
SELECT *, concat('v4-', id) AS name, bigint(140) AS ts FROM items WHERE id = 4;

-- @write upsert
SELECT *, concat('v5-', id) AS name, bigint(150) AS ts FROM items WHERE id = 4;

-- @write upsert
SELECT *, concat('v6-', id) AS name, bigint(160) AS ts FROM items WHERE id = 4;
