-- @about a metadata-only bootstrap, with logs on top of one skeleton file
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.datasource.write.hive_style_partitioning=true;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.SimpleKeyGenerator;
SET hoodie.bootstrap.mode.selector=org.apache.hudi.client.bootstrap.selector.MetadataOnlyBootstrapModeSelector;
SET hoodie.bootstrap.data.queries.only=false;
SET hoodie.metadata.index.column.stats.enable=false;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'east'),
    (2, 'west'),
    (3, 'north side'),
    (4, 'east'),
    (5, 'west'),
    (6, 'north side'),
    (7, 'east'),
    (8, 'west'),
    (9, 'north side')
    AS t(id, region);

-- The source lies in the table's folder only so that one archive holds both.
INSERT OVERWRITE DIRECTORY '${path}/source/region=east' USING parquet
SELECT /*+ COALESCE(1) */ id, concat('v0-', id) AS name, bigint(100) AS ts FROM items WHERE region = 'east';

INSERT OVERWRITE DIRECTORY '${path}/source/region=west' USING parquet
SELECT /*+ COALESCE(1) */ id, concat('v0-', id) AS name, bigint(100) AS ts FROM items WHERE region = 'west';

INSERT OVERWRITE DIRECTORY '${path}/source/region=north side' USING parquet
SELECT /*+ COALESCE(1) */ id, concat('v0-', id) AS name, bigint(100) AS ts FROM items WHERE region = 'north side';

-- @write bootstrap hoodie.bootstrap.base.path=file:${path}/source hoodie.bootstrap.parallelism=1
SELECT CAST(NULL AS int) AS id, CAST(NULL AS string) AS name, CAST(NULL AS bigint) AS ts, CAST(NULL AS string) AS region FROM items WHERE false;

-- @write upsert
SELECT id, concat('v1-', id) AS name, bigint(110) AS ts, region FROM items WHERE id = 1;

-- @write delete
SELECT id, concat('v2-', id) AS name, bigint(120) AS ts, region FROM items WHERE id = 4;
