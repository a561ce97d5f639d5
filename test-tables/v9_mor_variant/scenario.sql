-- @about variants, whole and shredded, in a base file, an Avro log and a Parquet log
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
    {"name": "plain", "type": ["null", {"type": "record", "name": "plain", "logicalType": "variant", "fields": [{"name": "metadata", "type": "bytes"}, {"name": "value", "type": "bytes"}]}], "default": null},
    {"name": "shredded", "type": ["null", {"type": "record", "name": "shredded", "logicalType": "variant", "fields": [{"name": "metadata", "type": "bytes"}, {"name": "value", "type": ["null", "bytes"], "default": null}, {"name": "typed_value", "type": ["null", {"type": "record", "name": "fields", "fields": [{"name": "Name", "type": ["null", {"type": "record", "name": "name", "fields": [{"name": "value", "type": ["null", "bytes"], "default": null}, {"name": "typed_value", "type": ["null", "string"], "default": null}]}], "default": null}, {"name": "n", "type": ["null", {"type": "record", "name": "n", "fields": [{"name": "value", "type": ["null", "bytes"], "default": null}, {"name": "typed_value", "type": ["null", "long"], "default": null}]}], "default": null}, {"name": "tags", "type": ["null", {"type": "record", "name": "tags", "fields": [{"name": "value", "type": ["null", "bytes"], "default": null}, {"name": "typed_value", "type": ["null", {"type": "array", "items": {"type": "record", "name": "tag", "fields": [{"name": "value", "type": ["null", "bytes"], "default": null}, {"name": "typed_value", "type": ["null", "string"], "default": null}]}}], "default": null}]}], "default": null}]}], "default": null}]}], "default": null}]};
-- The bytes are in the Parquet variant encoding. The answers below spell them out.
-- @records
[[1, ["11040004090a0e4e616d6565787472616e74616773", "0202000300030b09763003020002030c0100"], ["11040004090a0e4e616d6565787472616e74616773", "020101000104", [[null, "v0"], [null, 0], [null, [[null, "a"], ["0c02", null]]]]]],
 [2, ["11040004090a0e4e616d6565787472616e74616773", "097630"], ["11040004090a0e4e616d6565787472616e74616773", null, [[null, null], ["097630", null], [null, null]]]],
 [3, null, ["11040004090a0e4e616d6565787472616e74616773", "0c00", null]],
 [4, ["11040004090a0e4e616d6565787472616e74616773", "0202000300030b09763003020002030c0100"], ["11040004090a0e4e616d6565787472616e74616773", "020101000104", [[null, "v0"], [null, 0], [null, [[null, "a"], ["0c02", null]]]]]],
 [5, ["11040004090a0e4e616d6565787472616e74616773", "097630"], ["11040004090a0e4e616d6565787472616e74616773", null, [[null, null], ["097630", null], [null, null]]]],
 [6, null, ["11040004090a0e4e616d6565787472616e74616773", "0c00", null]],
 [7, ["11040004090a0e4e616d6565787472616e74616773", "0202000300030b09763003020002030c0100"], ["11040004090a0e4e616d6565787472616e74616773", "020101000104", [[null, "v0"], [null, 0], [null, [[null, "a"], ["0c02", null]]]]]],
 [8, ["11040004090a0e4e616d6565787472616e74616773", "097630"], ["11040004090a0e4e616d6565787472616e74616773", null, [[null, null], ["097630", null], [null, null]]]],
 [9, null, ["11040004090a0e4e616d6565787472616e74616773", "0c00", null]]];
-- @records
[[4, ["11040004090a0e4e616d6565787472616e74616773", "0202000300030b09763103020002030c0100"], ["11040004090a0e4e616d6565787472616e74616773", "020101000104", [[null, "v1"], [null, 1], [null, [[null, "a"], ["0c02", null]]]]]],
 [5, ["11040004090a0e4e616d6565787472616e74616773", "097631"], ["11040004090a0e4e616d6565787472616e74616773", null, [[null, null], ["097631", null], [null, null]]]],
 [6, null, ["11040004090a0e4e616d6565787472616e74616773", "0c01", null]]];

SET hoodie.logfile.data.block.format=parquet;
-- @records
[[7, ["11040004090a0e4e616d6565787472616e74616773", "0202000300030b09763203020002030c0100"], ["11040004090a0e4e616d6565787472616e74616773", "020101000104", [[null, "v2"], [null, 2], [null, [[null, "a"], ["0c02", null]]]]]],
 [8, ["11040004090a0e4e616d6565787472616e74616773", "097632"], ["11040004090a0e4e616d6565787472616e74616773", null, [[null, null], ["097632", null], [null, null]]]],
 [9, null, ["11040004090a0e4e616d6565787472616e74616773", "0c02", null]]];

-- @answers
{"note": "Spark 3.5 has no variant type, so these are the rows that the scenario wrote, as JSON text",
 "columns": [{"name": "id", "type": "int"}, {"name": "plain", "type": "variant"}, {"name": "shredded", "type": "variant"}],
 "snapshot": [
    [1, "{\"Name\":\"v0\",\"tags\":[1,null]}", "{\"Name\":\"v0\",\"extra\":true,\"n\":0,\"tags\":[\"a\",2]}"],
    [2, "\"v0\"", "{\"n\":\"v0\"}"],
    [3, null, "0"],
    [4, "{\"Name\":\"v1\",\"tags\":[1,null]}", "{\"Name\":\"v1\",\"extra\":true,\"n\":1,\"tags\":[\"a\",2]}"],
    [5, "\"v1\"", "{\"n\":\"v1\"}"],
    [6, null, "1"],
    [7, "{\"Name\":\"v2\",\"tags\":[1,null]}", "{\"Name\":\"v2\",\"extra\":true,\"n\":2,\"tags\":[\"a\",2]}"],
    [8, "\"v2\"", "{\"n\":\"v2\"}"],
    [9, null, "2"]],
 "read_optimized": [
    [1, "{\"Name\":\"v0\",\"tags\":[1,null]}", "{\"Name\":\"v0\",\"extra\":true,\"n\":0,\"tags\":[\"a\",2]}"],
    [2, "\"v0\"", "{\"n\":\"v0\"}"],
    [3, null, "0"],
    [4, "{\"Name\":\"v0\",\"tags\":[1,null]}", "{\"Name\":\"v0\",\"extra\":true,\"n\":0,\"tags\":[\"a\",2]}"],
    [5, "\"v0\"", "{\"n\":\"v0\"}"],
    [6, null, "0"],
    [7, "{\"Name\":\"v0\",\"tags\":[1,null]}", "{\"Name\":\"v0\",\"extra\":true,\"n\":0,\"tags\":[\"a\",2]}"],
    [8, "\"v0\"", "{\"n\":\"v0\"}"],
    [9, null, "0"]]};
