-- @about Avro enums, fixed, unions of several types and with null last, in a base file, an Avro log and a Parquet log
-- @history 0
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;

-- @hudi 1.2.0
CREATE TABLE ${table} (id int) USING hudi LOCATION '${path}'
TBLPROPERTIES (type = 'mor', primaryKey = 'id');

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "status", "type": {"type": "enum", "name": "status", "symbols": ["OPEN", "DONE"]}},
    {"name": "digest", "type": ["null", {"type": "fixed", "name": "digest", "size": 2}], "default": null},
    {"name": "either", "type": ["null", "long", "string", {"type": "record", "name": "point", "fields": [{"name": "x", "type": "int"}]}], "default": null},
    {"name": "last", "type": ["string", "null"]},
    {"name": "choices", "type": {"type": "array", "items": ["boolean", "string"]}}]};
-- @records
[[0, "OPEN", null, 7, null, []],
 [1, "DONE", "00ff", "seven", "x", [true]],
 [2, "OPEN", null, [7], null, [true, "no"]],
 [3, "DONE", "00ff", null, "x", []],
 [4, "OPEN", null, 7, null, [true]],
 [5, "DONE", "00ff", "seven", "x", [true, "no"]],
 [6, "OPEN", null, [7], null, []],
 [7, "DONE", "00ff", null, "x", [true]],
 [8, "OPEN", null, 7, null, [true, "no"]],
 [9, "DONE", "00ff", "seven", "x", []],
 [10, "OPEN", null, [7], null, [true]],
 [11, "DONE", "00ff", null, "x", [true, "no"]]];

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "status", "type": {"type": "enum", "name": "status", "symbols": ["NEW", "DONE", "OPEN"]}},
    {"name": "digest", "type": ["null", {"type": "fixed", "name": "digest", "size": 2}], "default": null},
    {"name": "either", "type": ["null", "long", "string", {"type": "record", "name": "point", "fields": [{"name": "x", "type": "int"}]}], "default": null},
    {"name": "last", "type": ["string", "null"]},
    {"name": "choices", "type": {"type": "array", "items": ["boolean", "string"]}}]};
-- @records
[[4, "NEW", "8001", 8, "y", ["yes"]],
 [5, "OPEN", null, "eight", null, ["yes", false]],
 [6, "NEW", "8001", [8], "y", []],
 [7, "OPEN", null, null, null, ["yes"]]];

SET hoodie.logfile.data.block.format=parquet;
-- @records
[[8, "NEW", "9001", 9, "z", ["yes", false]],
 [9, "OPEN", null, "nine", null, []],
 [10, "NEW", "9001", [9], "z", ["yes"]],
 [11, "OPEN", null, null, null, ["yes", false]]];

-- @answers
{"note": "Hudi 1.2's Spark reader overflows its stack on a union of several types, so these are the rows that the scenario wrote",
 "columns": [{"name": "id", "type": "int"}, {"name": "status", "type": "string"}, {"name": "digest", "type": "binary"}, {"name": "either", "type": "struct<member0:bigint,member1:string,member2:struct<x:int>>"}, {"name": "last", "type": "string"}, {"name": "choices", "type": "array<struct<member0:boolean,member1:string>>"}],
 "snapshot": [
    [0, "OPEN", null, {"member0": 7, "member1": null, "member2": null}, null, []],
    [1, "DONE", "AP8=", {"member0": null, "member1": "seven", "member2": null}, "x", [{"member0": true, "member1": null}]],
    [2, "OPEN", null, {"member0": null, "member1": null, "member2": {"x": 7}}, null, [{"member0": true, "member1": null}, {"member0": null, "member1": "no"}]],
    [3, "DONE", "AP8=", null, "x", []],
    [4, "NEW", "gAE=", {"member0": 8, "member1": null, "member2": null}, "y", [{"member0": null, "member1": "yes"}]],
    [5, "OPEN", null, {"member0": null, "member1": "eight", "member2": null}, null, [{"member0": null, "member1": "yes"}, {"member0": false, "member1": null}]],
    [6, "NEW", "gAE=", {"member0": null, "member1": null, "member2": {"x": 8}}, "y", []],
    [7, "OPEN", null, null, null, [{"member0": null, "member1": "yes"}]],
    [8, "NEW", "kAE=", {"member0": 9, "member1": null, "member2": null}, "z", [{"member0": null, "member1": "yes"}, {"member0": false, "member1": null}]],
    [9, "OPEN", null, {"member0": null, "member1": "nine", "member2": null}, null, []],
    [10, "NEW", "kAE=", {"member0": null, "member1": null, "member2": {"x": 9}}, "z", [{"member0": null, "member1": "yes"}]],
    [11, "OPEN", null, null, null, [{"member0": null, "member1": "yes"}, {"member0": false, "member1": null}]]]};
