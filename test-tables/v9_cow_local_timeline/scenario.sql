-- @about a writer in Los Angeles, whose timeline is in its local time as by default. Run with _JAVA_OPTIONS=-Duser.timezone=America/Los_Angeles
-- @hudi 1.2.0
-- @history 0
SET hoodie.index.bloom.num_entries=500;
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=region;
SET hoodie.datasource.write.precombine.field=ts;
-- @write upsert
SELECT int(id) AS id, concat('n', id, '-v1') AS name, bigint(1) AS ts, if(id % 2 = 0, 'east', 'west') AS region FROM range(0, 2);
-- @write upsert
SELECT int(id) AS id, concat('n', id, '-v2') AS name, bigint(2) AS ts, if(id % 2 = 0, 'east', 'west') AS region FROM range(2, 4);
