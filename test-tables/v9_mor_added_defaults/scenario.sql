-- @about fields added with declared defaults, which an older base file and an older Avro log lack
-- @history 0
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.index.column.stats.enable=true;

-- @hudi 1.2.0
CREATE TABLE ${table} (id int) USING hudi LOCATION '${path}'
TBLPROPERTIES (type = 'mor', primaryKey = 'id');

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "info", "type": {"type": "record", "name": "info", "fields": [{"name": "a", "type": "int"}]}}]};
-- @records
[[1, [1]],
 [2, [2]],
 [3, [3]]];
-- @records
[[2, [20]]];

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "info", "type": {"type": "record", "name": "info", "fields": [{"name": "a", "type": "int"}, {"name": "b", "type": "string", "default": "inner"}]}},
    {"name": "tier", "type": "string", "default": "basic"},
    {"name": "level", "type": "long", "default": 7},
    {"name": "since", "type": {"type": "int", "logicalType": "date"}, "default": 19000},
    {"name": "raw", "type": "bytes", "default": "ÿ\u0001"},
    {"name": "labels", "type": {"type": "array", "items": "string"}, "default": ["none"]},
    {"name": "limits", "type": {"type": "record", "name": "limits", "fields": [{"name": "low", "type": "double"}, {"name": "by_day", "type": {"type": "map", "values": "int"}}]}, "default": {"low": 0.5, "by_day": {"mon": 1}}}]};
-- @records
[[3, [30, "set"], "gold", 9, 20000, "02", ["a"], [2.5, {}]]];

-- @answers
{"note": "Hudi 1.2's Spark reader fails on a required field that a base file lacks. These are the rows that the scenario wrote, with the declared defaults",
 "columns": [{"name": "id", "type": "int"}, {"name": "info", "type": "struct<a:int,b:string>"}, {"name": "tier", "type": "string"}, {"name": "level", "type": "bigint"}, {"name": "since", "type": "date"}, {"name": "raw", "type": "binary"}, {"name": "labels", "type": "array<string>"}, {"name": "limits", "type": "struct<low:double,by_day:map<string,int>>"}],
 "snapshot": [
    [1, {"a": 1, "b": "inner"}, "basic", 7, "2022-01-08", "/wE=", ["none"], {"low": 0.5, "by_day": {"mon": 1}}],
    [2, {"a": 20, "b": "inner"}, "basic", 7, "2022-01-08", "/wE=", ["none"], {"low": 0.5, "by_day": {"mon": 1}}],
    [3, {"a": 30, "b": "set"}, "gold", 9, "2024-10-04", "Ag==", ["a"], {"low": 2.5, "by_day": {}}]]};
