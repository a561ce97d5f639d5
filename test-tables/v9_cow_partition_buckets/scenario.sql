-- @about a bucket index with a bucket count per partition, hashed on one field of a two-field key
-- @history 0
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=500;

-- @hudi 1.2.0
CREATE TABLE ${table} (account string, seq int, ts bigint, zone string) USING hudi PARTITIONED BY (zone) LOCATION '${path}'
TBLPROPERTIES (
    primaryKey = 'account,seq', orderingFields = 'ts', hoodie.index.type = 'BUCKET', hoodie.bucket.index.hash.field = 'account',
    hoodie.bucket.index.num.buckets = 2, hoodie.bucket.index.partition.rule.type = 'regex',
    hoodie.bucket.index.partition.expressions = '.*big.*,5');

INSERT INTO ${table}
SELECT concat('a', id % 12), int(id), bigint(1), if(id < 24, 'big_city', 'village') FROM range(0, 36);
