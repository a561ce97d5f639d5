/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/**
 * A name node and a data node on the loopback interface, with their files in the working directory. Each line of
 * standard input is a command of "hdfs dfs", with tabs between its words. The cluster ends with that input.
 */
public final class MiniCluster {
    private MiniCluster() {}

    public static void main(String[] arguments) throws Exception {
        Configuration configuration = new HdfsConfiguration();
        configuration.set("dfs.replication", "1");
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(configuration, new File("dfs").getAbsoluteFile())
                .nameNodePort(Integer.parseInt(arguments[0]))
                .build();
        cluster.waitActive();
        System.out.println("minicluster: ready");

        FsShell shell = new FsShell(cluster.getConfiguration(0));
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String command = commands.readLine();
                command != null && shell.run(command.split("\t")) == 0;
                command = commands.readLine()) {
            System.out.println("minicluster: ready");
        }
        Runtime.getRuntime().halt(0);
    }
}
