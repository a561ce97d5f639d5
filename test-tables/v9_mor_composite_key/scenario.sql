-- @about a key of two fields that hold null, the empty string and the separators
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=a,b;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.metadata.record.index.enable=true;
SET hoodie.metadata.record.index.min.filegroup.count=1;
SET hoodie.metadata.record.index.max.filegroup.count=1;
SET hoodie.metadata.index.column.stats.enable=false;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.ComplexKeyGenerator;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'x', 1, 'east'),
    (2, '', 1, 'east'),
    (3, NULL, 1, 'west'),
    (4, 'x', NULL, 'west'),
    (5, '', 2, 'west'),
    (6, 'x,b:1', 2, 'east'),
    (7, NULL, 2, 'east'),
    (8, '日本', -3, 'west')
    AS t(id, a, b, region);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @write upsert
SELECT *, concat('v1-', id) AS name, bigint(110) AS ts FROM items WHERE id % 2 = 0;

-- @write delete
SELECT *, concat('v2-', id) AS name, bigint(120) AS ts FROM items WHERE id = 3;
