-- @about HFILE base files
-- @history 0
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.base.file.format=HFILE;
SET hoodie.index.type=SIMPLE;

-- @hudi 1.2.0
CREATE TABLE ${table} (id int) USING hudi LOCATION '${path}'
TBLPROPERTIES (type = 'cow', primaryKey = 'id', 'hoodie.table.base.file.format' = 'HFILE');

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "name", "type": "string"}]};
-- @records
[[1, "one"]];

-- @answers
{"note": "the row that the scenario wrote",
 "refuse": "HFILE",
 "columns": [{"name": "id", "type": "int"}, {"name": "name", "type": "string"}],
 "snapshot": [
    [1, "one"]]};
