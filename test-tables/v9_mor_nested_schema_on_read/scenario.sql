-- @about schema on read inside structs, lists and maps: renames, two names swapped, a drop and re-add, and a widening
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.write.record.merge.mode=EVENT_TIME_ORDERING;
SET hoodie.schema.on.read.enable=true;
SET hoodie.datasource.write.schema.allow.auto.evolution.column.drop=true;

-- @hudi 1.2.0
-- @write insert
SELECT int(id) AS id, bigint(100) AS ts,
    if(id = 1, NULL, named_struct('city', concat('c0-', id), 'note', concat('n0-', id), 'geo', named_struct('lat', id + 000, 'lon', id - 000))) AS address,
    array(named_struct('sku', concat('s0-', id), 'qty', int(id))) AS items,
    map('k', named_struct('x', id, 'y', 0)) AS tags
FROM range(0, 8);
-- @write upsert
SELECT int(id) AS id, bigint(101) AS ts,
    if(id = 1, NULL, named_struct('city', concat('c1-', id), 'note', concat('n1-', id), 'geo', named_struct('lat', id + 100, 'lon', id - 100))) AS address,
    array(named_struct('sku', concat('s1-', id), 'qty', int(id))) AS items,
    map('k', named_struct('x', id, 'y', 1)) AS tags
FROM range(3, 6);

SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;
CREATE TABLE ${table} USING hudi LOCATION '${path}';
ALTER TABLE ${table} RENAME COLUMN address.city TO town;
ALTER TABLE ${table} DROP COLUMN address.note;
ALTER TABLE ${table} ADD COLUMNS (address.note string);
ALTER TABLE ${table} RENAME COLUMN address.geo.lat TO swap;
ALTER TABLE ${table} RENAME COLUMN address.geo.lon TO lat;
ALTER TABLE ${table} RENAME COLUMN address.geo.swap TO lon;
ALTER TABLE ${table} RENAME COLUMN items.element.sku TO code;
ALTER TABLE ${table} ALTER COLUMN items.element.qty TYPE bigint;
ALTER TABLE ${table} RENAME COLUMN tags.value.x TO z;

-- @write upsert
SELECT int(id) AS id, bigint(102) AS ts,
    if(id = 1, NULL, named_struct('town', concat('c2-', id), 'geo', named_struct('lon', id + 200, 'lat', id - 200), 'note', concat('n2-', id))) AS address,
    array(named_struct('code', concat('s2-', id), 'qty', bigint(id))) AS items,
    map('k', named_struct('z', id, 'y', 2)) AS tags
FROM range(5, 10) WHERE id <> 7;
