-- @about a job that indexes fewer columns updates a row, which leaves the partition statistics of the others as they were
-- @history 0
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=depot;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;
SET hoodie.metadata.index.column.stats.enable=true;
SET hoodie.metadata.index.partition.stats.enable=true;
SET hoodie.enable.data.skipping=false;

-- @hudi 1.2.0
-- @write insert
SELECT int(id) AS id, bigint(id) AS qty, 1L AS ts, 'north' AS depot FROM range(0, 4);
-- @write upsert hoodie.metadata.index.column.stats.column.list=id,ts
SELECT 1 AS id, 1000L AS qty, 2L AS ts, 'north' AS depot;
-- @write insert
SELECT 93 AS id, 3L AS qty, 3L AS ts, 'south3' AS depot;
