-- @about a key of a date, a timestamp, a decimal and a boolean, written by both of Spark's paths, with a record index
-- @history 0
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=day,seen,price,open;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.ComplexKeyGenerator;
SET hoodie.datasource.write.partitionpath.field=site;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.metadata.record.index.enable=true;
SET hoodie.metadata.record.index.min.filegroup.count=2;
SET hoodie.metadata.index.column.stats.enable=false;

CREATE TEMPORARY VIEW all_rows AS
SELECT int(id) AS id, date_add(date'2026-01-01', int(id % 7)) AS day, timestamp_micros(1767225600000000 + id * 1000001) AS seen,
    cast(id / 4 - 2 AS decimal(10, 2)) AS price, id % 2 = 0 AS open, element_at(array('east', 'north', 'west'), int(id % 3) + 1) AS site
FROM range(0, 60);

-- @hudi 0.15.0
-- @write bulk_insert
SELECT *, 1L AS ts FROM all_rows WHERE id < 40;

-- @write upsert
SELECT *, 2L AS ts FROM all_rows WHERE id >= 30;
