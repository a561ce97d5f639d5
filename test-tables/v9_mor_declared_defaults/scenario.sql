-- @about OverwriteNonDefaultsWithLatestAvroPayload on a schema whose defaults are not null
-- @history 0
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.datasource.write.payload.class=org.apache.hudi.common.model.OverwriteNonDefaultsWithLatestAvroPayload;

-- @hudi 1.2.0
CREATE TABLE ${table} (id int) USING hudi LOCATION '${path}'
TBLPROPERTIES (type = 'mor', primaryKey = 'id', payloadClass = 'org.apache.hudi.common.model.OverwriteNonDefaultsWithLatestAvroPayload');

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "name", "type": "string", "default": "unknown"},
    {"name": "qty", "type": "int", "default": 0},
    {"name": "total", "type": "long", "default": -1},
    {"name": "price", "type": "double", "default": 1.5},
    {"name": "active", "type": "boolean", "default": false},
    {"name": "tier", "type": "string", "default": "basic"},
    {"name": "note", "type": ["null", "string"], "default": null}]};
-- @records
[[1, "v0", 1, 1000, 10.5, true, "t0", "n0"],
 [2, "v0", 1, 1000, 10.5, true, "t0", "n0"],
 [3, "v0", 1, 1000, 10.5, true, "t0", "n0"],
 [4, "v0", 1, 1000, 10.5, true, "t0", "n0"],
 [5, "v0", 1, 1000, 10.5, true, "t0", "n0"]];
-- @records
[[2, "unknown", 0, -1, 1.5, false, "basic", null],
 [3, "v1", 2, 1001, 11.5, true, "t1", "n1"],
 [4, "v1", 2, 1001, 11.5, true, "basic", null],
 [5, "unknown", 0, -1, 1.5, false, "basic", null]];
-- @records
[[3, "unknown", 0, -1, 1.5, false, "basic", null],
 [5, "v2", 3, -1, 1.5, false, "basic", null]];

-- @answers
{"note": "Hudi 1.2 compares with a default by identity, so its Spark reader fills nulls, booleans and small integers, but not strings or doubles. These are the rows that it gives for the same writes in v8_mor_declared_defaults",
 "snapshot": [
    [1, "v0", 1, 1000, 10.5, true, "t0", "n0"], [2, "v0", 1, 1000, 10.5, true, "t0", "n0"], [3, "v1", 2, 1001, 11.5, true, "t1", "n1"],
    [4, "v1", 2, 1001, 11.5, true, "t0", "n0"], [5, "v2", 3, 1000, 10.5, true, "t0", "n0"]]};
