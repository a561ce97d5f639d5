-- @about expression indexes on substring, month and length, made after an upsert whose logs move values out of their base files' ranges
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=zone;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.metadata.index.column.stats.enable=false;
SET hoodie.metadata.index.partition.stats.enable=false;
SET hoodie.metadata.index.expression.file.group.count=1;
SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;

-- @hudi 1.2.0
-- @write insert
SELECT int(id) AS id, concat('x', id % 4, '-é', id) AS code, add_months(date'2024-01-15', int(id % 4)) AS day,
    repeat('é', int(id % 4) + 1) AS note, bigint(1) AS ts, concat('z', id % 4) AS zone
FROM range(0, 24);

-- @write upsert
SELECT int(id) AS id, 'x9' AS code, date'2024-09-15' AS day, repeat('é', 9) AS note, bigint(2) AS ts, 'z0' AS zone
FROM range(0, 1);

CREATE TABLE ${table} USING hudi LOCATION '${path}';

CREATE INDEX by_code ON ${table} USING column_stats(code) OPTIONS(expr='substring', pos='2', len='1');

CREATE INDEX by_month ON ${table} USING column_stats(day) OPTIONS(expr='month');

CREATE INDEX by_length ON ${table} USING column_stats(note) OPTIONS(expr='length');
