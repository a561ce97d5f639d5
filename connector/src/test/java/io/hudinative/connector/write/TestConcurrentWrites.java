/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.hudinative.connector.testing.MinioServer;
import io.hudinative.connector.testing.Warehouse;
import io.trino.testing.QueryFailedException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Four writers on two clusters. Each acknowledged write is kept, and each failed one leaves nothing. */
final class TestConcurrentWrites {
    private static final int ROUNDS = 6;

    @ParameterizedTest
    @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
    void onLocalDisk(String type) {
        race("race_" + type.toLowerCase(ENGLISH), Map.of(), type);
    }

    @Test
    @Tag("slow")
    void onS3() throws Exception {
        try (MinioServer minio = new MinioServer()) {
            race(
                    "race_s3",
                    ImmutableMap.<String, String>builder()
                            .putAll(minio.catalogProperties())
                            .put("hudi.catalog.warehouse", "s3://lake/warehouse")
                            .buildOrThrow(),
                    "MERGE_ON_READ");
        }
    }

    private static void race(String catalog, Map<String, String> properties, String type) {
        List<Warehouse> clusters = List.of(Warehouse.of(catalog, properties), Warehouse.onCluster(catalog, properties));
        Warehouse shop = clusters.getFirst();
        assertThat(Race.run(2, number -> creates(clusters.get(number), type))).containsOnlyOnce(true);
        shop.run("INSERT INTO raced VALUES (0, 0, 'counter', 'lima')");

        List<Long> increments = Race.run(
                4,
                number -> IntStream.range(0, ROUNDS)
                        .filter(round -> {
                            Warehouse own = clusters.get(number % 2);
                            // All writers fill the same small file, and an append that loses it moves its rows by
                            // itself.
                            own.run("INSERT INTO raced VALUES (%s, 1, 'appended', 'oslo')"
                                    .formatted(1 + number * ROUNDS + round));
                            Race.commits(() -> own.run("INSERT INTO raced VALUES (%s, 1, 'shared', 'city%s')"
                                    .formatted(1000 + round, number)));
                            if (round == 3) {
                                Race.commits(() -> own.run("ALTER TABLE raced EXECUTE "
                                        + List.of("compact", "clean", "optimize", "compact")
                                                .get(number)));
                            }
                            return Race.commits(() -> own.run("UPDATE raced SET ts = ts + 1 WHERE id = 0"));
                        })
                        .count());

        assertThat(shop.number("SELECT ts FROM raced WHERE id = 0"))
                .isPositive()
                .isEqualTo(increments.stream().mapToLong(Long::longValue).sum());
        assertThat(
                        shop.value(
                                "SELECT count_if(note = 'appended'), count_if(note = 'shared'), count(*) - count(DISTINCT id) FROM raced"))
                .isEqualTo("%s %s 0".formatted(4 * ROUNDS, ROUNDS));
        shop.isValid("raced");
    }

    private static boolean creates(Warehouse shop, String type) {
        try {
            shop.orders("raced", type);
            return true;
        } catch (QueryFailedException e) {
            assertThat(e.getMessage()).containsAnyOf("already exists", "not empty", "has created a table", "rolled");
            return false;
        }
    }
}
