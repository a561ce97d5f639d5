-- @about vectors of each element type and blobs, inline and by reference, in a base file, an Avro log and a Parquet log
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=id;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;

-- @hudi 1.2.0
CREATE TABLE ${table} (id int, floats VECTOR(2), doubles VECTOR(2, DOUBLE), bytes VECTOR(3, INT8), file BLOB) USING hudi LOCATION '${path}'
TBLPROPERTIES (type = 'mor', primaryKey = 'id', preCombineField = 'id');

CREATE TEMPORARY VIEW records AS
SELECT step, int(id) AS id, if(id % 3 = 2, NULL, array(float(id + 0.1), float(-step))) AS floats, array(double(id / 3), double(step)) AS doubles,
    array(tinyint(-128), tinyint(id), tinyint(step)) AS bytes,
    if(id % 3 = 2, NULL, named_struct('type', if(id % 3 = 0, 'INLINE', 'OUT_OF_LINE'), 'data', if(id % 3 = 0, binary(concat('v', step)), NULL), 'reference',
        if(id % 3 = 0, NULL, named_struct('external_path', concat('images/', id), 'offset', bigint(step), 'length', bigint(10), 'managed', false)))) AS file
FROM range(9), (SELECT explode(sequence(0, 2)) AS step) WHERE step IN (0, id div 3);

SET hoodie.spark.sql.insert.into.operation=upsert;
INSERT INTO ${table} SELECT id, floats, doubles, bytes, file FROM records WHERE step = 0;
INSERT INTO ${table} SELECT id, floats, doubles, bytes, file FROM records WHERE step = 1;
SET hoodie.logfile.data.block.format=parquet;
INSERT INTO ${table} SELECT id, floats, doubles, bytes, file FROM records WHERE step = 2;
