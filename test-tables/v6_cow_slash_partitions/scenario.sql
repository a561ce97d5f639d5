-- @about two hive-style partition fields whose values hold slashes, null and the empty string
SET hoodie.datasource.write.table.type=COPY_ON_WRITE;
SET hoodie.datasource.write.recordkey.field=id;
SET hoodie.datasource.write.partitionpath.field=country,city;
SET hoodie.datasource.write.precombine.field=ts;
SET hoodie.metadata.enable=false;
SET hoodie.index.bloom.num_entries=100;
SET hoodie.datasource.write.keygenerator.class=org.apache.hudi.keygen.ComplexKeyGenerator;
SET hoodie.datasource.write.hive_style_partitioning=true;

-- @history 1
-- @hudi 0.15.0
CREATE OR REPLACE TEMPORARY VIEW items AS SELECT * FROM VALUES
    (1, 'us', 'austin'),
    (2, 'us', ''),
    (3, 'us', NULL),
    (4, 'a/b', 'c'),
    (5, 'a', 'b/c'),
    (6, '', 'x'),
    (7, NULL, 'x'),
    (8, 'default', 'x'),
    (9, 'us', 'country=fr/city=paris')
    AS t(id, country, city);

-- @write insert
SELECT *, concat('v0-', id) AS name, bigint(100) AS ts FROM items;

-- @answers
{"note": "Spark fails to parse these paths. These are the committed rows.",
"columns": [{"name": "id", "type": "int"}, {"name": "country", "type": "string"}, {"name": "city", "type": "string"}, {"name": "name", "type": "string"}, {"name": "ts", "type": "bigint"}],
"snapshot": [
    [1, "us", "austin", "v0-1", 100],
    [2, "us", "", "v0-2", 100],
    [3, "us", null, "v0-3", 100],
    [4, "a/b", "c", "v0-4", 100],
    [5, "a", "b/c", "v0-5", 100],
    [6, "", "x", "v0-6", 100],
    [7, null, "x", "v0-7", 100],
    [8, "default", "x", "v0-8", 100],
    [9, "us", "country=fr/city=paris", "v0-9", 100]]};
