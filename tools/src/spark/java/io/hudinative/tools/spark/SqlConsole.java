/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** Runs Spark SQL for tests and benchmarks: a line of command, table and argument in, and a line of JSON rows out. */
public final class SqlConsole {
    private SqlConsole() {}

    /** Answers a command that needs no SQL, about the table in a folder. */
    interface OtherCommand {
        JsonNode answer(String table) throws Exception;
    }

    public static void main(String[] arguments) {
        serve(table -> {
            throw new IllegalArgumentException("Unknown command for " + table);
        });
    }

    static void serve(OtherCommand other) {
        PrintStream replies = System.out;
        // Hudi and its libraries print there too.
        System.setOut(System.err);
        int status = 1;
        try (LocalSpark spark = LocalSpark.forLakes()) {
            SparkSession session = spark.newSession();
            BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = commands.readLine(); line != null; line = commands.readLine()) {
                String[] words = line.split("\t", -1);
                if (words[0].equals("sql")) {
                    session.read().format("hudi").load(words[1]).createOrReplaceTempView("snapshot");
                    replies.println(JsonRows.rows(session.sql(words[2])));
                } else if (words[0].equals("execute")) {
                    // Spark runs a command as soon as it has planned it.
                    session.sql(words[2]);
                    replies.println("[]");
                } else if (words[0].equals("open")) {
                    replies.println(
                            JsonRows.rows(session.createDataset(faultsOfOpening(session, words[1]), Encoders.STRING())
                                    .toDF()));
                } else {
                    replies.println(other.answer(words[1]));
                }
            }
            status = 0;
        } catch (Exception | LinkageError e) {
            e.printStackTrace();
        }
        // Hudi leaves threads behind that would keep the process alive.
        System.exit(status);
    }

    /** Returns the stack trace with which Spark refuses a table, or nothing if Spark can open it. */
    private static List<String> faultsOfOpening(SparkSession session, String table) {
        try {
            session.read().format("hudi").load(table);
            return List.of();
        } catch (RuntimeException e) {
            return List.of(Utils.exceptionString(e));
        }
    }
}
