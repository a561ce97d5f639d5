-- @about ComplexKeyGenerator with one field: some keys are id:N and some a bare N, and ids 3 and 4 are there under both
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.metadata.record.index.enable=true;
SET hoodie.metadata.record.index.min.filegroup.count=1;
SET hoodie.metadata.record.index.max.filegroup.count=1;
SET hoodie.metadata.index.column.stats.enable=false;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.ComplexKeyGenerator;
SET hoodie.write.table.version=8;
SET hoodie.write.auto.upgrade=false;
SET hoodie.write.complex.keygen.validation.enable=false;
SET hoodie.parquet.small.file.limit=0;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'east'),
    (2, 'west'),
    (3, 'east'),
    (4, 'west'),
    (5, 'east'),
    (6, 'west')
    AS t(id, region);

-- @write upsert hoodie.write.complex.keygen.new.encoding=false
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items WHERE id <= 4;

-- @write upsert hoodie.write.complex.keygen.new.encoding=true
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id >= 3;
