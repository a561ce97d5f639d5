-- @about TimestampBasedKeyGenerator on a date, in a zone where its midnight in UTC is the day before
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=created;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.TimestampBasedKeyGenerator;
SET hoodie.keygen.timebased.timestamp.type=SCALAR;
SET hoodie.keygen.timebased.timestamp.scalar.time.unit=days;
SET hoodie.keygen.timebased.output.dateformat=yyyy-MM-dd;
SET hoodie.keygen.timebased.timezone=America/Los_Angeles;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, DATE '2023-12-31'),
    (2, DATE '2024-01-01'),
    (3, DATE '2024-01-02'),
    (4, DATE '2024-06-15'),
    (5, DATE '1969-12-31')
    AS t(id, created);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @answers
{"note": "Spark returns the partition column as text. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "created", "type": "date"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "2023-12-31", "v0-1", 100],
    [2, "2024-01-01", "v0-2", 100],
    [3, "2024-01-02", "v0-3", 100],
    [4, "2024-06-15", "v0-4", 100],
    [5, "1969-12-31", "v0-5", 100]]};
