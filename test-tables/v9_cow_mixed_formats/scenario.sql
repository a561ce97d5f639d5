-- @about a Parquet table that also holds an HFile base file
-- @history 0
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.index.type=INMEMORY;

-- @hudi 1.2.0
CREATE TABLE ${table} (id int) USING hudi LOCATION '${path}'
TBLPROPERTIES (type = 'cow', primaryKey = 'id', 'hoodie.table.multiple.base.file.formats.enable' = 'true');

-- @schema
{"type": "record", "name": "row", "fields": [
    {"name": "id", "type": "int"},
    {"name": "name", "type": "string"}]};
-- @records
[[1, "one"]];
SET hoodie.base.file.format=HFILE;
-- @records
[[2, "two"]];

-- @answers
{"note": "the rows that the scenario wrote",
 "refuse": "HFILE",
 "columns": [{"name": "id", "type": "int"}, {"name": "name", "type": "string"}],
 "snapshot": [
    [1, "one"],
    [2, "two"]]};
