-- @about schema on read: columns changed to decimal, string and date, over an old base file, old logs and old column statistics
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.index.column.stats.enable=true;
SET hoodie.write.record.merge.mode=EVENT_TIME_ORDERING;
SET hoodie.schema.on.read.enable=true;
SET hoodie.datasource.write.schema.allow.auto.evolution.column.drop=true;

-- @hudi 1.2.0
-- @write insert
SELECT int(id) AS id, bigint(100) AS ts,
    int(id * 5 + 0) AS int_decimal,
    double(id * 5 + 0 + 0.125) AS double_decimal,
    concat(id * 5 + 0, '.5') AS string_decimal,
    cast(id * 5 + 0 + 0.25 AS decimal(6, 2)) AS decimal_wider,
    bigint(id * 5 + 0) AS long_string,
    float(id * 5 + 0 + 0.1) AS float_string,
    cast(id * 5 + 0 + 0.5 AS decimal(6, 2)) AS decimal_string,
    date_add(DATE '2024-02-20', int(id * 5 + 0)) AS date_string,
    string(date_add(DATE '2024-02-20', int(id * 5 + 0))) AS string_date
FROM range(0, 8);
-- @write upsert
SELECT int(id) AS id, bigint(101) AS ts,
    int(id * 5 + 1) AS int_decimal,
    double(id * 5 + 1 + 0.125) AS double_decimal,
    concat(id * 5 + 1, '.5') AS string_decimal,
    cast(id * 5 + 1 + 0.25 AS decimal(6, 2)) AS decimal_wider,
    bigint(id * 5 + 1) AS long_string,
    float(id * 5 + 1 + 0.1) AS float_string,
    cast(id * 5 + 1 + 0.5 AS decimal(6, 2)) AS decimal_string,
    date_add(DATE '2024-02-20', int(id * 5 + 1)) AS date_string,
    string(date_add(DATE '2024-02-20', int(id * 5 + 1))) AS string_date
FROM range(3, 6);

SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;
CREATE TABLE ${table} USING hudi LOCATION '${path}';
ALTER TABLE ${table} ALTER COLUMN int_decimal TYPE decimal(12, 2);
ALTER TABLE ${table} ALTER COLUMN double_decimal TYPE decimal(12, 2);
ALTER TABLE ${table} ALTER COLUMN string_decimal TYPE decimal(12, 2);
ALTER TABLE ${table} ALTER COLUMN decimal_wider TYPE decimal(24, 4);
ALTER TABLE ${table} ALTER COLUMN long_string TYPE string;
ALTER TABLE ${table} ALTER COLUMN float_string TYPE string;
ALTER TABLE ${table} ALTER COLUMN decimal_string TYPE string;
ALTER TABLE ${table} ALTER COLUMN date_string TYPE string;
ALTER TABLE ${table} ALTER COLUMN string_date TYPE date;

-- @write upsert
SELECT int(id) AS id, bigint(102) AS ts,
    cast(int(id * 5 + 2) AS decimal(12, 2)) AS int_decimal,
    cast(double(id * 5 + 2 + 0.125) AS decimal(12, 2)) AS double_decimal,
    cast(concat(id * 5 + 2, '.5') AS decimal(12, 2)) AS string_decimal,
    cast(cast(id * 5 + 2 + 0.25 AS decimal(6, 2)) AS decimal(24, 4)) AS decimal_wider,
    cast(bigint(id * 5 + 2) AS string) AS long_string,
    cast(float(id * 5 + 2 + 0.1) AS string) AS float_string,
    cast(cast(id * 5 + 2 + 0.5 AS decimal(6, 2)) AS string) AS decimal_string,
    cast(date_add(DATE '2024-02-20', int(id * 5 + 2)) AS string) AS date_string,
    cast(string(date_add(DATE '2024-02-20', int(id * 5 + 2))) AS date) AS string_date
FROM range(5, 10) WHERE id <> 7;
