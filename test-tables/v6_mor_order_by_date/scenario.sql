-- @about event-time ordering by a date, as 0.15 wraps it in delete blocks
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.datasource.write.payload.class=org.apache.hudi.common.model.DefaultHoodieRecordPayload;

-- Every history of 2 changes. The digits of an id in base 5 say what each step does to it:
-- nothing, an update, a late update, a delete, or a late delete.
CREATE TEMPORARY VIEW changes AS
SELECT int(id) AS id, step, action > 2 AS deleted, if(action % 2 = 1, array(100, 130, 120, 130), array(0, 50, 60, 40))[step] AS rank
FROM (SELECT id, step, if(step = 0, 1, int(id / pow(5, step - 1)) % 5) AS action FROM range(25), (SELECT explode(sequence(0, 2)) AS step))
WHERE action > 0;

CREATE TEMPORARY VIEW records AS
SELECT step, deleted, struct(id, concat('v', step) AS name, date_add(DATE '2024-01-01', rank) AS ts, deleted AS _hoodie_is_deleted) AS record FROM changes;

-- @hudi 0.15.0
-- @write insert
SELECT record.* FROM records WHERE step = 0;
-- @write upsert
SELECT record.* FROM records WHERE step = 1;
-- @write upsert
SELECT record.* FROM records WHERE step = 2;

-- @answers
{"note": "Hudi 1.2 fails on a delete that is ordered by a date, so these rows follow from the scenario's changes",
 "columns": [{"name": "id", "type": "int"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "date"}, {"name": "_hoodie_is_deleted", "type": "boolean"}],
 "snapshot": [
    [0, "v0", "2024-04-10", false],
    [1, "v1", "2024-05-10", false],
    [2, "v0", "2024-04-10", false],
    [4, "v0", "2024-04-10", false],
    [5, "v2", "2024-04-30", false],
    [6, "v1", "2024-05-10", false],
    [7, "v2", "2024-04-30", false],
    [9, "v2", "2024-04-30", false],
    [10, "v0", "2024-04-10", false],
    [11, "v1", "2024-05-10", false],
    [12, "v0", "2024-04-10", false],
    [14, "v0", "2024-04-10", false],
    [16, "v1", "2024-05-10", false],
    [20, "v0", "2024-04-10", false],
    [21, "v1", "2024-05-10", false],
    [22, "v0", "2024-04-10", false],
    [24, "v0", "2024-04-10", false]]};
