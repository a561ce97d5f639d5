-- @about the metadata table was built as a compaction committed, so its column statistics count that file's rows twice; the compaction is then archived
-- @history 0
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=depot;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.compact.inline=false;
SET hoodie.compact.inline.max.delta.commits=1;
SET hoodie.metadata.enable=false;
SET hoodie.cleaner.commits.retained=1;
SET hoodie.keep.min.commits=2;
SET hoodie.keep.max.commits=3;
SET hoodie.commits.archival.batch=1;
SET hoodie.metadata.compact.max.delta.commits=2;

-- @hudi 0.15.0
-- @write insert
SELECT int(id) AS id, bigint(id) AS qty, 1L AS ts, 'north' AS depot FROM range(0, 5);
-- @write upsert
SELECT 1 AS id, 100L AS qty, 2L AS ts, 'north' AS depot;

CREATE TABLE ${table} USING hudi LOCATION '${path}';
CALL run_compaction(op => 'schedule', table => '${table}');
-- @write insert
SELECT 92 AS id, 2L AS qty, 2L AS ts, 'south2' AS depot;
SET hoodie.metadata.enable=true;
SET hoodie.metadata.index.column.stats.enable=true;
CALL run_compaction(op => 'run', table => '${table}');

-- @write insert
SELECT 93 AS id, 3L AS qty, 3L AS ts, 'south3' AS depot;
-- @write insert
SELECT 94 AS id, 4L AS qty, 4L AS ts, 'south4' AS depot;
-- @write insert
SELECT 95 AS id, 5L AS qty, 5L AS ts, 'south5' AS depot;
-- @write insert
SELECT 96 AS id, 6L AS qty, 6L AS ts, 'south6' AS depot;
-- @write insert
SELECT 97 AS id, 7L AS qty, 7L AS ts, 'south7' AS depot;
