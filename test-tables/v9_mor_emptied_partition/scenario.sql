-- @about a log deletes every row of the last partition, which also held the greatest values
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=site;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=500;

-- @hudi 1.2.0
-- @write bulk_insert
SELECT int(id) AS id, id AS ts, element_at(array('east', 'north', 'west'), int(id / 10) + 1) AS site FROM range(0, 30);

-- @write delete
SELECT int(id) AS id, id AS ts, 'west' AS site FROM range(20, 30);
