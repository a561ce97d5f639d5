-- @about a clustering is archived while the files that it replaced are still in the metadata table, and the table is then upgraded
-- @history 0
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=depot;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.write.lock.provider=org.apache.hudi.client.transaction.lock.InProcessLockProvider;
SET hoodie.cleaner.commits.retained=1;
SET hoodie.keep.min.commits=2;
SET hoodie.keep.max.commits=3;
SET hoodie.commits.archival.batch=1;
SET hoodie.metadata.compact.max.delta.commits=2;

-- @hudi 0.15.0
-- @write insert
SELECT int(id) AS id, bigint(id) AS qty, 1L AS ts, 'north' AS depot FROM range(0, 4);

CREATE TABLE ${table} USING hudi LOCATION '${path}';
CALL create_savepoint(table => '${table}', commit_time => '${commit:1}');

-- @write upsert hoodie.clustering.inline=true hoodie.clustering.inline.max.commits=1
SELECT 90 AS id, 2L AS qty, 2L AS ts, 'south' AS depot;
-- @write upsert
SELECT 90 AS id, 3L AS qty, 3L AS ts, 'south' AS depot;
-- @write upsert
SELECT 90 AS id, 4L AS qty, 4L AS ts, 'south' AS depot;
-- @write upsert
SELECT 90 AS id, 5L AS qty, 5L AS ts, 'south' AS depot;

CALL delete_savepoint(table => '${table}', instant_time => '${commit:6}');
SET hoodie.clean.automatic=false;
-- @write upsert
SELECT 90 AS id, 6L AS qty, 6L AS ts, 'south' AS depot;

-- @hudi 1.2.0
SET hoodie.clean.automatic=false;
CREATE TABLE ${table} USING hudi LOCATION '${path}';
CALL upgrade_table(table => '${table}', to_version => 'NINE');

-- @answers
{"note": "The rows that were written. Spark returns north's rows twice: from the replaced file and from the clustered one.",
 "columns": [{"name": "id", "type": "int"}, {"name": "qty", "type": "bigint"}, {"name": "ts", "type": "bigint"}, {"name": "depot", "type": "string"}],
 "snapshot": [[0, 0, 1, "north"], [1, 1, 1, "north"], [2, 2, 1, "north"], [3, 3, 1, "north"], [90, 6, 6, "south"]]};
