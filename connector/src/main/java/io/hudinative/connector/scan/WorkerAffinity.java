/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static java.util.Comparator.comparingLong;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.inject.Inject;
import io.airlift.slice.XxHash64;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.HostAddress;
import io.trino.spi.Node;
import io.trino.spi.NodeManager;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Sends all work on one file group to the same workers, in every query and for every kind of split, because a worker
 * caches what it has read and merged. A file group keeps its workers through commits and compactions. The choice is by
 * rendezvous hashing, so a worker that joins or leaves moves only its own share of the groups.
 *
 * <p>Trino can do the same from a split's affinity key, but it does not tell the connector where a key leads. A ranking
 * must know that, as it puts all slices of one worker into one split. Releases before 481 have no such key at all.
 */
public final class WorkerAffinity {
    // With a second choice the scheduler can even out the load, which hashing alone leaves uneven.
    private static final int CHOICES = 2;

    private final Supplier<Set<Node>> workers;

    @Inject
    public WorkerAffinity(NodeManager nodes) {
        this.workers = Suppliers.memoizeWithExpiration(nodes::getWorkerNodes, Duration.ofSeconds(1));
    }

    int workerCount() {
        return Math.max(1, workers.get().size());
    }

    /** Returns the workers of the slice's file group, with the first choice first. */
    List<HostAddress> of(FileSlice slice) {
        return of(slice.partition() + "/" + slice.fileId());
    }

    List<HostAddress> of(String key) {
        Comparator<Node> byScore = comparingLong(
                node -> XxHash64.hash(key.hashCode(), node.getNodeIdentifier().hashCode()));
        return workers.get().stream().collect(Comparators.greatest(CHOICES, byScore)).stream()
                .map(Node::getHostAndPort)
                .toList();
    }

    public List<HostAddress> allWorkers() {
        return workers.get().stream().map(Node::getHostAndPort).toList();
    }
}
