-- @about PostgresDebeziumAvroPayload before version 9: late changes, deletes, and unavailable strings and bytes
-- @history 0
SET hoodie.datasource.write.table.type=MERGE_ON_READ;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.precombine.field=_event_lsn;
SET hoodie.parquet.small.file.limit=0;
SET hoodie.index.bloom.num_entries=500;
SET hoodie.compact.inline=false;
SET hoodie.metadata.enable=false;
SET hoodie.datasource.write.payload.class=org.apache.hudi.common.model.debezium.PostgresDebeziumAvroPayload;
SET hoodie.write.table.version=8;

-- Every history of 3 changes. The digits of an id in base 5 say what each step does to it:
-- nothing, an update, a late update, a delete, or a late delete.
CREATE TEMPORARY VIEW changes AS
SELECT int(id) AS id, step, action > 2 AS deleted, if(action % 2 = 1, array(100, 130, 120, 130), array(0, 50, 60, 40))[step] AS rank
FROM (SELECT id, step, if(step = 0, 1, int(id / pow(5, step - 1)) % 5) AS action FROM range(125), (SELECT explode(sequence(0, 3)) AS step))
WHERE action > 0;

CREATE TEMPORARY VIEW records AS
SELECT step, deleted, struct(id, concat('v', step) AS name, if(step IN (1, 3), '__debezium_unavailable_value', concat('v', step)) AS body,
    binary(if(step > 1, '__debezium_unavailable_value', concat('v', step))) AS image, bigint(rank) AS _event_lsn,
    if(deleted, 'd', if(step = 0, 'c', 'u')) AS _change_operation_type) AS record FROM changes;

-- @hudi 1.2.0
-- @write insert
SELECT record.* FROM records WHERE step = 0;
-- @write upsert
SELECT record.* FROM records WHERE step = 1;
-- @write upsert
SELECT record.* FROM records WHERE step = 2;
-- @write upsert
SELECT record.* FROM records WHERE step = 3;

-- @answers
{"note": "Hudi 1.2's Spark reader loses the values that the payload fills in, and shows the placeholder. These are its rows, with the older values filled in",
 "snapshot": [
    [0, "v0", "v0", "djA=", 100, "c"], [1, "v1", "v0", "djE=", 130, "u"], [2, "v0", "v0", "djA=", 100, "c"],
    [5, "v2", "v2", "djA=", 120, "u"], [6, "v1", "v0", "djE=", 130, "u"], [7, "v2", "v2", "djE=", 120, "u"],
    [8, "v2", "v2", "djA=", 120, "u"], [9, "v2", "v2", "djA=", 120, "u"], [10, "v0", "v0", "djA=", 100, "c"],
    [11, "v1", "v0", "djE=", 130, "u"], [12, "v0", "v0", "djA=", 100, "c"], [13, "v0", "v0", "djA=", 100, "c"],
    [14, "v0", "v0", "djA=", 100, "c"], [25, "v3", "v0", "djA=", 130, "u"], [26, "v3", "v0", "djE=", 130, "u"],
    [27, "v3", "v0", "djE=", 130, "u"], [28, "v3", "v0", "djA=", 130, "u"], [29, "v3", "v0", "djA=", 130, "u"],
    [30, "v3", "v2", "djA=", 130, "u"], [31, "v3", "v0", "djE=", 130, "u"], [32, "v3", "v2", "djE=", 130, "u"],
    [33, "v3", "v2", "djA=", 130, "u"], [34, "v3", "v2", "djA=", 130, "u"], [35, "v3", "v2", "djA=", 130, "u"],
    [36, "v3", "v0", "djE=", 130, "u"], [37, "v3", "v2", "djE=", 130, "u"], [38, "v3", "v2", "djA=", 130, "u"],
    [39, "v3", "v2", "djA=", 130, "u"], [40, "v3", "v0", "djA=", 130, "u"], [41, "v3", "v0", "djA=", 130, "u"],
    [42, "v3", "v0", "djA=", 130, "u"], [43, "v3", "v0", "djA=", 130, "u"], [44, "v3", "v0", "djA=", 130, "u"],
    [45, "v3", "v0", "djA=", 130, "u"], [46, "v3", "v0", "djA=", 130, "u"], [47, "v3", "v0", "djA=", 130, "u"],
    [48, "v3", "v0", "djA=", 130, "u"], [49, "v3", "v0", "djA=", 130, "u"], [50, "v0", "v0", "djA=", 100, "c"],
    [51, "v1", "v0", "djE=", 130, "u"], [52, "v0", "v0", "djA=", 100, "c"], [53, "v0", "v0", "djA=", 100, "c"],
    [54, "v0", "v0", "djA=", 100, "c"], [55, "v2", "v2", "djA=", 120, "u"], [56, "v1", "v0", "djE=", 130, "u"],
    [57, "v2", "v2", "djE=", 120, "u"], [58, "v2", "v2", "djA=", 120, "u"], [59, "v2", "v2", "djA=", 120, "u"],
    [60, "v0", "v0", "djA=", 100, "c"], [61, "v1", "v0", "djE=", 130, "u"], [62, "v0", "v0", "djA=", 100, "c"],
    [63, "v0", "v0", "djA=", 100, "c"], [64, "v0", "v0", "djA=", 100, "c"], [65, "v0", "v0", "djA=", 100, "c"],
    [66, "v0", "v0", "djA=", 100, "c"], [67, "v0", "v0", "djA=", 100, "c"], [68, "v0", "v0", "djA=", 100, "c"],
    [69, "v0", "v0", "djA=", 100, "c"], [70, "v0", "v0", "djA=", 100, "c"], [71, "v0", "v0", "djA=", 100, "c"],
    [72, "v0", "v0", "djA=", 100, "c"], [73, "v0", "v0", "djA=", 100, "c"], [74, "v0", "v0", "djA=", 100, "c"]]};
