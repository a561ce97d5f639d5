/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static java.util.Comparator.comparing;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Ways in which a replicator orders a table's files. */
enum ArrivalOrder {
    /** Any file at any time, as after a backlog. */
    SHUFFLED,
    /** Roughly as written, as with a bucket's own replication. */
    JITTERED,
    /** One job per commit, and jobs overtake each other. It is the order that leaves the fewest traces. */
    BY_COMMIT;

    /** A copy that was stopped at a random point, with up to two files half copied. */
    TableFiles interrupt(TableFiles table, Map<String, String> writers, Random random) {
        List<String> instants = writers.values().stream().distinct().sorted().toList();
        Map<String, Double> jobs = Maps.toMap(
                instants, instant -> instant.isEmpty() ? -100 : instants.indexOf(instant) + random.nextGaussian());
        Map<String, Double> arrivals = Maps.toMap(table.contents().keySet(), path -> switch (this) {
            case SHUFFLED -> random.nextDouble();
            case JITTERED -> instants.indexOf(writers.get(path)) + 0.7 * random.nextGaussian();
            case BY_COMMIT -> jobs.get(writers.get(path)) + 0.01 * random.nextDouble();
        });
        List<String> order =
                arrivals.keySet().stream().sorted(comparing(arrivals::get)).toList();
        // Mostly near the end: a copy that has only begun is refused at once, and proves little.
        int arrived = order.size() - (int) (order.size() * Math.pow(random.nextDouble(), this == SHUFFLED ? 4 : 2));
        int begun = Math.min(order.size(), arrived + random.nextInt(3));
        TableFiles copy = table.without(Set.copyOf(order.subList(begun, order.size()))::contains);
        for (String path : order.subList(arrived, begun)) {
            copy = copy.cut(path, (int) (random.nextDouble() * table.contents().get(path).length));
        }
        return copy;
    }
}
