-- @about Avro times and local timestamps in both units, in a base file, an Avro log and a Parquet log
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
    {"name": "millis", "type": ["null", {"type": "int", "logicalType": "time-millis"}], "default": null},
    {"name": "micros", "type": ["null", {"type": "long", "logicalType": "time-micros"}], "default": null},
    {"name": "local_millis", "type": ["null", {"type": "long", "logicalType": "local-timestamp-millis"}], "default": null},
    {"name": "utc_millis", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}], "default": null}]};
-- @records
[[1, 1, 1, -1, -1],
 [2, 0, 0, 0, 0],
 [3, 0, 0, 0, 0],
 [4, null, null, null, null]];
-- @records
[[2, 86399999, 86399999999, 1700000000123, 1700000000123]];

SET hoodie.logfile.data.block.format=parquet;
-- @records
[[3, 45296789, 45296789012, 1000, 1000]];

-- @answers
{"note": "Spark has no time type, so these are the rows that the scenario wrote",
 "columns": [{"name": "id", "type": "int"}, {"name": "millis", "type": "time"}, {"name": "micros", "type": "time"}, {"name": "local_millis", "type": "timestamp_ntz"}, {"name": "utc_millis", "type": "timestamp"}],
 "snapshot": [
    [1, "00:00:00.001", "00:00:00.000001", "1969-12-31 23:59:59.999", "1969-12-31 23:59:59.999"],
    [2, "23:59:59.999", "23:59:59.999999", "2023-11-14 22:13:20.123", "2023-11-14 22:13:20.123"],
    [3, "12:34:56.789", "12:34:56.789012", "1970-01-01 00:00:01", "1970-01-01 00:00:01"],
    [4, null, null, null, null]]};
