-- @about PartialUpdateAvroPayload as version 9 stores it, with late updates and deletes in every order
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.datasource.write.payload.class=org.apache.hudi.common.model.PartialUpdateAvroPayload;

-- Every history of 3 changes. The digits of an id in base 5 say what each step does to it:
-- nothing, an update, a late update, a delete, or a late delete.
CREATE TEMPORARY VIEW changes AS
SELECT int(id) AS id, step, action > 2 AS deleted, if(action % 2 = 1, array(100, 130, 120, 130), array(0, 50, 60, 40))[step] AS rank
FROM (SELECT id, step, if(step = 0, 1, int(id / pow(5, step - 1)) % 5) AS action FROM range(125), (SELECT explode(sequence(0, 3)) AS step))
WHERE action > 0;

CREATE TEMPORARY VIEW records AS
SELECT step, deleted, struct(id, bigint(rank) AS ts, deleted AS _hoodie_is_deleted, if(step IN (0, 1), step, NULL) AS a, if(step IN (1, 2), concat('v', step), NULL) AS b,
    if(step IN (0, 3), array(step), NULL) AS c, if(step = 3, NULL, named_struct('x', step, 'y', if(step = 0, step, NULL))) AS d) AS record FROM changes;

-- @hudi 1.2.0
-- @write insert
SELECT record.* FROM records WHERE step = 0;
-- @write upsert
SELECT record.* FROM records WHERE step = 1;
-- @write upsert
SELECT record.* FROM records WHERE step = 2;
-- @write upsert
SELECT record.* FROM records WHERE step = 3;
