-- @about Flink's default index on merge-on-read: groups of logs alone, a late event, a move to another partition, and a planned compaction
CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, name STRING, price DECIMAL(10, 2), ts TIMESTAMP(3), region STRING) PARTITIONED BY (region)
WITH ('connector' = 'hudi', 'path' = '${path}', 'precombine.field' = 'ts', 'table.type' = 'MERGE_ON_READ', 'index.bootstrap.enabled' = 'true', 'compaction.delta_commits' = '2', 'compaction.async.enabled' = 'false');
INSERT INTO t VALUES (1, 'a', 1.5, TIMESTAMP '2024-03-01 10:00:00.123', 'east'), (2, 'b', -2.25, TIMESTAMP '2024-03-01 10:00:00.123', 'east'),
  (3, 'c', 3, TIMESTAMP '2024-03-01 10:00:00.123', 'west'), (4, 'd', 4, TIMESTAMP '2024-03-01 10:00:00.123', 'west'), (5, 'e', 5, TIMESTAMP '2024-03-01 10:00:00.123', 'west');
INSERT INTO t VALUES (1, 'newer', 10, TIMESTAMP '2024-03-01 10:00:00.124', 'east'), (2, 'late', 20, TIMESTAMP '2024-03-01 10:00:00.122', 'east'),
  (3, 'moved', 30, TIMESTAMP '2024-03-02 00:00:00', 'north');
SELECT * FROM t;
