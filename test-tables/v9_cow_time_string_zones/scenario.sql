-- @about TimestampBasedKeyGenerator on text that it reads in one zone and prints in another
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=created;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.TimestampBasedKeyGenerator;
SET hoodie.keygen.timebased.timestamp.type=DATE_STRING;
SET hoodie.keygen.timebased.input.dateformat=yyyy-MM-dd HH:mm:ss;
SET hoodie.keygen.timebased.input.timezone=Asia/Tokyo;
SET hoodie.keygen.timebased.output.dateformat=yyyy/MM/dd;
SET hoodie.keygen.timebased.output.timezone=GMT-8:00;

-- @history 1
-- @hudi 1.2.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, '2023-12-31 23:59:59'),
    (2, '2024-01-01 00:00:00'),
    (3, '2024-01-01 16:59:59'),
    (4, '2024-01-01 17:00:00'),
    (5, '2024-06-15 12:00:00')
    AS t(id, created);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;
