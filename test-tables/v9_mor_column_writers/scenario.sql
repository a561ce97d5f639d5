-- @about three writers, two of them at once, each fill their own columns of the same rows
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.datasource.write.payload.class=org.apache.hudi.common.model.PartialUpdateAvroPayload;
SET hoodie.table.type=MERGE_ON_READ;
SET hoodie.index.type=BUCKET;
SET hoodie.bucket.index.num.buckets=1;
SET hoodie.write.concurrency.mode=NON_BLOCKING_CONCURRENCY_CONTROL;
SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;
SET hoodie.clean.failed.writes.policy=LAZY;
SET hoodie.write.set.null.for.missing.columns=true;

-- @hudi 1.2.0
-- @write upsert
SELECT int(id) AS id, bigint(100) AS ts, concat('rider-', id) AS rider, double(NULL) AS fare, int(NULL) AS rating FROM range(0, 6);
-- @slow 8
-- @write upsert
SELECT int(id) AS id, bigint(95 + id) AS ts, double(id * 1.5) AS fare FROM range(2, 8);
-- @write upsert
SELECT int(id) AS id, bigint(105 - id) AS ts, int(id % 5 + 1) AS rating FROM range(4, 10);
-- @join
