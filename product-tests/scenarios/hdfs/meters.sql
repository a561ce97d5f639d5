-- @about On HDFS, Hudi 0.15 appends each commit's blocks to the log file of the commit before
-- @hudi 0.15.0
-- @hadoop fs.defaultFS=${name_node} dfs.replication=1
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.compact.inline=false;
SET hoodie.insert.shuffle.parallelism=1;
SET hoodie.upsert.shuffle.parallelism=1;
SET hoodie.delete.shuffle.parallelism=1;
-- The HFile reader in the bundle of Hudi 0.15 is built for Hadoop 2, and fails on the HDFS client of Spark 3.5.
SET hoodie.metadata.enable=false;

-- @write insert
SELECT concat('meter-', id) AS id, 1L AS ts, id * 10 AS reading FROM range(0, 100);
-- @write upsert
SELECT concat('meter-', id) AS id, 2L AS ts, id * 10 + 1 AS reading FROM range(0, 100, 2);
-- @expect pause_0
SELECT id, ts, reading FROM snapshot;
-- @pause

-- @write upsert
SELECT concat('meter-', id) AS id, 3L AS ts, id * 10 + 2 AS reading FROM range(0, 100, 3);
-- @expect pause_1
SELECT id, ts, reading FROM snapshot;
-- @pause

-- @write delete
SELECT concat('meter-', id) AS id, 4L AS ts, 0L AS reading FROM range(0, 100, 5);
-- @expect pause_2
SELECT id, ts, reading FROM snapshot;
-- @pause
