-- @about base files with a plain footer, and two columns that have keys of their own
-- @history 0
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=site;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.metadata.record.index.enable=true;
SET hoodie.metadata.record.index.min.filegroup.count=1;
-- @hadoop parquet.crypto.factory.class=io.hudinative.tools.spark.FixedKeyCrypto
-- @hadoop fixed.keys.columns=salary,card
-- @hadoop fixed.keys.plain.footer=true
-- @hadoop parquet.page.row.count.limit=20

-- @hudi 1.2.0
-- @write bulk_insert
SELECT int(id) AS id, 1L AS ts, id * 100 + 7 AS salary, concat('card-', id) AS card, if(id < 100, 'east', 'west') AS site FROM range(0, 200);

-- @write upsert
SELECT int(id) AS id, 2L AS ts, id * 100 + 9 AS salary, concat('new-card-', id) AS card, if(id < 100, 'east', 'west') AS site FROM range(0, 200, 10);

-- @write delete
SELECT int(id) AS id, 3L AS ts, 0L AS salary, '' AS card, 'east' AS site FROM range(1, 4);
