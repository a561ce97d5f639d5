-- @about time folders in which logs delete the first row of one day, and every row of another
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=created;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.TimestampBasedKeyGenerator;
SET hoodie.keygen.timebased.timestamp.type=EPOCHMILLISECONDS;
SET hoodie.keygen.timebased.output.dateformat=yyyy/MM/dd;
SET hoodie.keygen.timebased.timezone=UTC;

-- @hudi 1.2.0
-- @write bulk_insert
SELECT int(id) AS id, 1L AS ts, bigint(1704067200000 + id * 43200123) AS created FROM range(0, 3);

-- @write delete
SELECT int(id) AS id, 2L AS ts, bigint(1704067200000 + id * 43200123) AS created FROM range(0, 3, 2);

-- @answers
{"note": "Spark returns the partition column as text. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "ts", "type": "bigint"}, {"name": "created", "type": "bigint"}],
"snapshot": [[1, 1, 1704110400123]],
"read_optimized": [[0, 1, 1704067200000], [1, 1, 1704110400123], [2, 1, 1704153600246]]};
