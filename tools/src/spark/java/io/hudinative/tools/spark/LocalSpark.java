/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.SparkSession;

/** Spark with Hudi in this process, on the loopback interface. */
final class LocalSpark implements AutoCloseable {
    static final String HUDI_VERSION = System.getProperty("oracle.hudi");
    /** This folder outlives the process, because a scenario may continue under another Hudi release. */
    static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"), "lake");

    private final SparkSession root;
    private final Set<String> hadoopSettings = new HashSet<>();

    private LocalSpark(SparkSession.Builder builder) throws IOException {
        // Hadoop caches the first local file system it makes and hands it to everyone after.
        Configuration hadoop = new Configuration();
        hadoop.setClassLoader(QuickFileSystem.class.getClassLoader());
        hadoop.set("fs.file.impl", QuickFileSystem.class.getName());
        FileSystem.getLocal(hadoop);

        builder.appName("spark-oracle")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", "false")
                .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .config("spark.kryo.registrator", "org.apache.spark.HoodieSparkKryoRegistrar")
                .config("spark.sql.extensions", "org.apache.spark.sql.hudi.HoodieSparkSessionExtension")
                .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.hudi.catalog.HoodieCatalog")
                .config("spark.sql.warehouse.dir", SCRATCH.resolve("_warehouse").toString())
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.adaptive.enabled", "false");
        for (String setting : List.of("parquet.datetime", "parquet.int96", "avro.datetime")) {
            builder.config("spark.sql." + setting + "RebaseModeInRead", "CORRECTED");
            builder.config("spark.sql." + setting + "RebaseModeInWrite", "CORRECTED");
        }
        root = builder.getOrCreate();
    }

    /**
     * Starts Spark with one task per stage and no generated code. That is quickest for a few hundred rows, and gives
     * the same file layout in every run.
     */
    static LocalSpark forTestTables() throws IOException {
        return new LocalSpark(small());
    }

    /** Starts Spark with its tables in a Hive metastore. */
    static LocalSpark withMetastore(String uri) throws IOException {
        return new LocalSpark(small().enableHiveSupport().config("spark.hadoop.hive.metastore.uris", uri));
    }

    private static SparkSession.Builder small() {
        return SparkSession.builder()
                .master("local[2]")
                .config("spark.default.parallelism", "1")
                .config("spark.sql.shuffle.partitions", "1")
                .config("spark.sql.codegen.wholeStage", "false");
    }

    /** Starts Spark with at most four tasks at once, as each buffers Parquet row groups in the one heap. */
    static LocalSpark forLakes() throws IOException {
        int threads = Math.min(4, Runtime.getRuntime().availableProcessors());
        return new LocalSpark(SparkSession.builder()
                .master("local[" + threads + "]")
                .config("spark.default.parallelism", "4")
                .config("spark.sql.shuffle.partitions", "4"));
    }

    /** Returns a session of the same Spark with none of the SQL settings of earlier work. */
    SparkSession newSession() {
        SparkSession session = root.newSession();
        SparkSession.setActiveSession(session);
        session.conf().set("hoodie.embed.timeline.server", "false");
        return session;
    }

    void setHadoopSetting(String key, String value) {
        root.sparkContext().hadoopConfiguration().set(key, value);
        hadoopSettings.add(key);
    }

    void resetHadoopSettings() {
        hadoopSettings.forEach(root.sparkContext().hadoopConfiguration()::unset);
    }

    ProgressReporter reportProgress() {
        return new ProgressReporter(root.sparkContext());
    }

    @Override
    public void close() {
        root.stop();
    }
}
