/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.live;

import static java.lang.Math.toIntExact;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.TableLayout;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/**
 * A process that writes one table without end, and can be killed at any moment. It announces each step, and waits for a
 * line in reply.
 */
public final class LiveWriter {
    private static final TableLayout LAYOUT = new TableLayout(
            9,
            TableLayout.Storage.MERGE_ON_READ,
            TableLayout.Merge.EVENT_TIME,
            Set.of(
                    TableLayout.Feature.METADATA_TABLE,
                    TableLayout.Feature.COLUMN_STATS,
                    TableLayout.Feature.RECORD_INDEX,
                    TableLayout.Feature.SHORT_TIMELINE));
    private static final BufferedReader REPLIES = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    enum Step {
        /** The writer has started, and reports the last batch that Hudi's own reader finds. */
        RESUMED,
        WRITING,
        COMMITTING,
        COMMITTED,
        COMPACTING,
        CLUSTERING,
        CLEANING,
        ARCHIVING
    }

    private LiveWriter() {}

    /** @param arguments the table's folder, and the seed */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        LiveBatches batches = new LiveBatches(Long.parseLong(arguments[1]));
        boolean fresh = !Files.exists(folder);
        HudiWriter writer = new HudiWriter(folder, LAYOUT, LiveBatches.COLUMNS);
        int number = fresh
                ? 0
                : toIntExact(writer.readWithHudi().stream()
                        .map(LiveBatches::item)
                        .mapToLong(LiveBatches.Item::batch)
                        .max()
                        .orElseThrow());
        announce(Step.RESUMED, number);
        writer.finishPendingServices();
        while (true) {
            announce(Step.WRITING, ++number);
            HudiWriter.PendingWrite write = writer.begin(batches.batch(number));
            announce(Step.COMMITTING, number);
            writer.commit(write);
            announce(Step.COMMITTED, number);
            if (number % 3 == 0) {
                announce(Step.COMPACTING, number);
                writer.scheduleCompaction().ifPresent(writer::compact);
            }
            if (number % 5 == 0) {
                announce(Step.CLUSTERING, number);
                writer.cluster();
            }
            if (number % 2 == 0) {
                announce(Step.CLEANING, number);
                writer.clean();
                announce(Step.ARCHIVING, number);
                writer.archive();
            }
        }
    }

    private static void announce(Step step, int batch) throws IOException {
        System.out.println(step + " " + batch);
        if (REPLIES.readLine() == null) {
            System.exit(0);
        }
    }
}
