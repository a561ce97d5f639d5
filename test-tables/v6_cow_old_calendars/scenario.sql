-- @about INT96 and microsecond timestamps, and dates, in the proleptic and the hybrid calendar, written in two time zones; legacy lists
-- @history 0
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;

-- @hudi 0.15.0
-- @write bulk_insert hoodie.parquet.outputtimestamptype=INT96
SELECT int(0 + position) AS id, 1 AS ts, date(text) AS day, timestamp(text) AS moment, array(timestamp(text)) AS moments, named_struct('day', date(text)) AS nested
FROM (SELECT posexplode(array('0001-01-01 00:00:00', '1000-02-28 12:00:00.000001', '1582-10-04 23:59:59', '1582-10-15 00:00:00', '1850-06-01 08:30:00', '1899-12-31 23:59:59.999999', '1969-12-31 23:59:59.999999', '2024-02-29 01:02:03.456789')) AS (position, text));

SET spark.sql.parquet.datetimeRebaseModeInWrite=LEGACY;
SET spark.sql.parquet.int96RebaseModeInWrite=LEGACY;
-- @write bulk_insert hoodie.parquet.outputtimestamptype=INT96 hoodie.parquet.writelegacyformat.enabled=true
SELECT int(10 + position) AS id, 1 AS ts, date(text) AS day, timestamp(text) AS moment, array(timestamp(text)) AS moments, named_struct('day', date(text)) AS nested
FROM (SELECT posexplode(array('0001-01-01 00:00:00', '1000-02-28 12:00:00.000001', '1582-10-04 23:59:59', '1582-10-15 00:00:00', '1850-06-01 08:30:00', '1899-12-31 23:59:59.999999', '1969-12-31 23:59:59.999999', '2024-02-29 01:02:03.456789')) AS (position, text));

SET spark.sql.session.timeZone=America/Los_Angeles;
-- @write bulk_insert hoodie.parquet.outputtimestamptype=TIMESTAMP_MICROS
SELECT int(20 + position) AS id, 1 AS ts, date(text) AS day, timestamp(text) AS moment, array(timestamp(text)) AS moments, named_struct('day', date(text)) AS nested
FROM (SELECT posexplode(array('0001-01-01 00:00:00', '1000-02-28 12:00:00.000001', '1582-10-04 23:59:59', '1582-10-15 00:00:00', '1850-06-01 08:30:00', '1899-12-31 23:59:59.999999', '1969-12-31 23:59:59.999999', '2024-02-29 01:02:03.456789')) AS (position, text));
