-- @about a custom payload class, AppendingPayload, that appends to a nested list and sums a column
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.index.column.stats.enable=true;
SET hoodie.datasource.write.payload.class=io.hudinative.product.payload.AppendingPayload;
SET hoodie.index.type=BUCKET;
SET hoodie.bucket.index.num.buckets=1;

-- @hudi 1.2.0
-- @write bulk_insert
SELECT int(id) AS id, bigint(100) AS ts, bigint(10 + 0) AS total,
    named_struct('driver', 'v0', 'stops', array(named_struct('place', concat('p0-', id), 'fare', cast(0.5 AS decimal(6, 2))))) AS route
FROM range(0, 12);
-- @write upsert
SELECT int(id) AS id, bigint(110) AS ts, bigint(10 + 1) AS total,
    named_struct('driver', 'v1', 'stops', array(named_struct('place', concat('p1-', id), 'fare', cast(1.5 AS decimal(6, 2))))) AS route
FROM range(4, 16);
-- @write delete
SELECT int(id) AS id, bigint(120) AS ts, bigint(10 + 2) AS total,
    named_struct('driver', 'v2', 'stops', array(named_struct('place', concat('p2-', id), 'fare', cast(2.5 AS decimal(6, 2))))) AS route
FROM range(0, 16) WHERE id IN (3, 6, 7, 15);
-- @write upsert
SELECT int(id) AS id, bigint(90) AS ts, bigint(10 + 3) AS total,
    named_struct('driver', 'v3', 'stops', array(named_struct('place', concat('p3-', id), 'fare', cast(3.5 AS decimal(6, 2))))) AS route
FROM range(7, 16) WHERE id % 2 = 1;

-- @answers
{"refuse": "hudi.payload.jar-directory"};
