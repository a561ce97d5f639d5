-- @about milliseconds labelled as microseconds, and local timestamps with no label, in base files, logs and column statistics, under a corrected schema
-- @history 0
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.index.column.stats.enable=true;
SET hoodie.write.table.version=8;

-- @hudi 1.2.0
CREATE TABLE ${table} (id int) USING hudi LOCATION '${path}'
TBLPROPERTIES (type = 'mor', primaryKey = 'id', 'hoodie.write.table.version' = '8');

-- What the streamer of Hudi 0.14.1 to 1.0 made of a schema in milliseconds.
-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "moment", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}], "default": null},
    {"name": "local", "type": ["null", "long"], "default": null},
    {"name": "nested", "type": ["null", {"type": "record", "name": "nested", "fields": [{"name": "moment", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}], "default": null}]}], "default": null},
    {"name": "micros", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}], "default": null}]};
-- @records
[[1, 1700000000001, 1700000000001, [1700000000001], 1700000000001001],
 [2, 1700000000002, 1700000000002, [1700000000002], 1700000000002001],
 [3, 1700000000003, 1700000000003, [1700000000003], 1700000000003001],
 [4, 1700000000004, 1700000000004, [1700000000004], 1700000000004001]];
-- @records
[[2, 1700086400002, 1700086400002, [1700086400002], 1700086400002001],
 [5, 1700086400005, 1700086400005, [1700086400005], 1700086400005001]];

SET hoodie.logfile.data.block.format=parquet;
-- @records
[[3, 1700172800003, 1700172800003, [1700172800003], 1700172800003001]];

SET hoodie.logfile.data.block.format=avro;

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "moment", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}], "default": null},
    {"name": "local", "type": ["null", {"type": "long", "logicalType": "local-timestamp-millis"}], "default": null},
    {"name": "nested", "type": ["null", {"type": "record", "name": "nested", "fields": [{"name": "moment", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}], "default": null}]}], "default": null},
    {"name": "micros", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}], "default": null}]};
-- @records
[[6, 1700259200006, 1700259200006, [1700259200006], 1700259200006001]];
