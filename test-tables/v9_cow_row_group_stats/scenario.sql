-- @about files of several row groups, of which one holds only nulls and one a NaN, so that Hudi's bounds reach to zero
-- @history 0
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.enable.data.skipping=false;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=site;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.parquet.block.size=1024;
SET hoodie.metadata.index.column.stats.enable=true;
SET hoodie.metadata.index.column.stats.column.list=id,gain,loss,reading,depth,day_text,uuid_text,seen,pair.a;

-- @hudi 1.2.0
-- @write bulk_insert
SELECT /*+ COALESCE(1) */ int(id) AS id,
    CASE WHEN id < 100 OR id >= 500 THEN NULL ELSE id END AS gain,
    CASE WHEN id < 100 THEN NULL ELSE int(-id) END AS loss,
    CASE WHEN id = 150 THEN double('NaN') WHEN id = 151 THEN 9000.5 ELSE id + 0.5 END AS reading,
    float(-id - 1) AS depth,
    string(date_add(date'2026-01-01', int(id / 250) * 45 + int(id % 20))) AS day_text,
    format_string('%08x-0000-4000-8000-00000000abcd', int(id / 250) * 268435456 + id * 11) AS uuid_text,
    timestamp_seconds(1767225600 + id * 3600) AS seen,
    named_struct('a', int(id), 'b', string(id)) AS pair,
    element_at(array('east', 'north', 'west'), int(id / 250) + 1) AS site
FROM range(0, 600);
