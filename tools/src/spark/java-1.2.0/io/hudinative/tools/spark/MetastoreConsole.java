/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.hadoop.fs.HadoopFSUtils;
import org.apache.hudi.hive.HiveSyncTool;
import org.apache.hudi.hive.MultiPartKeysValueExtractor;
import org.apache.thrift.TException;

/**
 * Runs a metastore, and fills it over Thrift as standard input says. It prints the URI, and then a line after each
 * command, which holds the rows of a query. Tabs separate a command's words and a query's rows. It ends with its input, or at the
 * first failure.
 */
public final class MetastoreConsole {
    private final String uri;
    private final HiveConf hive = new HiveConf();
    private final HiveMetaStoreClient client;
    private LocalSpark spark;

    private MetastoreConsole(String uri) throws TException {
        this.uri = uri;
        hive.set("hive.metastore.uris", uri);
        client = new HiveMetaStoreClient(hive);
    }

    public static void main(String[] arguments) {
        PrintStream replies = System.out;
        System.setOut(System.err);
        int status = 1;
        try (BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            Path home = Path.of(arguments[1]);
            System.setProperty(
                    "derby.stream.error.file", home.resolve("derby.log").toString());
            MetastoreConsole console = new MetastoreConsole(ThriftMetastore.start(home.resolve("warehouse")));
            replies.println(console.uri);
            for (String line = commands.readLine(); line != null; line = commands.readLine()) {
                replies.println(console.run(List.of(line.split("\t"))));
            }
            status = 0;
        } catch (Exception | LinkageError e) {
            e.printStackTrace();
        } finally {
            // The threads of the server and of Spark would keep the process alive.
            System.exit(status);
        }
    }

    private String run(List<String> words) throws IOException, SQLException, TException {
        switch (words.get(0)) {
            case "sync" -> sync(words.get(1), words.get(2), words.get(3), words.subList(4, words.size()));
            case "copy" -> copy(words.get(1), words.get(2), words.get(3), words.get(4));
            case "forget-partition" -> client.dropPartition(words.get(1), words.get(2), words.get(3), false);
            case "sql" -> {
                return sql(words.get(1));
            }
            case "use-local-scheme" -> ThriftMetastore.useLocalScheme();
            default -> throw new IllegalArgumentException("Unknown command: " + words);
        }
        return "";
    }

    private void sync(String schema, String table, String location, List<String> settings) {
        Properties properties = new Properties();
        properties.setProperty("hoodie.datasource.hive_sync.mode", "hms");
        properties.setProperty("hoodie.datasource.hive_sync.metastore.uris", uri);
        properties.setProperty("hoodie.datasource.hive_sync.database", schema);
        properties.setProperty("hoodie.datasource.hive_sync.table", table);
        properties.setProperty("hoodie.datasource.meta.sync.base.path", location);
        // A writer derives these two from its own settings. Without them, the tool registers no partition.
        properties.setProperty("hoodie.datasource.hive_sync.partition_fields", partitionFields(location));
        properties.setProperty(
                "hoodie.datasource.hive_sync.partition_extractor_class", MultiPartKeysValueExtractor.class.getName());
        for (String setting : settings) {
            String[] keyAndValue = setting.split("=", 2);
            properties.setProperty(keyAndValue[0], keyAndValue[1]);
        }
        try (HiveSyncTool tool = new HiveSyncTool(properties, hive)) {
            tool.syncHoodieTable();
        }
    }

    private String partitionFields(String location) {
        return HoodieTableMetaClient.builder()
                .setConf(HadoopFSUtils.getStorageConfWithCopy(hive))
                .setBasePath(location)
                .build()
                .getTableConfig()
                .getPartitionFields()
                .map(fields -> String.join(",", fields))
                .orElse("");
    }

    private void copy(String schema, String original, String name, String location) throws TException {
        Table table = client.getTable(schema, original);
        table.setTableName(name);
        table.getSd().setLocation(location);
        table.getSd().getSerdeInfo().putToParameters("path", location);
        client.createTable(table);
    }

    private String sql(String statement) throws IOException {
        if (spark == null) {
            spark = LocalSpark.withMetastore(uri);
        }
        return spark.newSession().sql(statement).collectAsList().stream()
                .map(row -> row.mkString(" "))
                .collect(joining("\t"));
    }
}
