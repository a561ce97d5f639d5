/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.hudinative.split.prune.PlannedSlice;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TestSplitSizer {
    @Test
    void givesEveryPartOfASliceExactlyOnce() {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            long maxBytes = 1 + randomSize(random);
            SplitSizer sizer = new SplitSizer(
                    new SplitSizer.Options(maxBytes, random.nextBoolean(), 1 + randomSize(random), 0.05));
            // More slices than are cut finely.
            for (int index = 0; index < 12; index++) {
                long baseBytes = (long) (random.nextDouble(20) * maxBytes);
                PlannedSlice planned = new PlannedSlice(
                        slice(baseBytes, randomSize(random)),
                        List.of(),
                        random.nextInt(5) == 0
                                ? Optional.of(new SliceLookup(List.of("key"), List.of(), 0, false))
                                : Optional.empty(),
                        Optional.empty());
                List<SplitSizer.Split> splits = sizer.split(planned);

                assertThat(Lists.transform(splits, SplitSizer.Split::part))
                        .as("seed %s", seed)
                        .isNotEmpty()
                        .isEqualTo(IntStream.range(0, splits.size())
                                .mapToObj(part -> new SlicePart(part, splits.size()))
                                .toList());
                assertThat(splits)
                        .allMatch(split ->
                                split.slice().equals(planned) && split.weight() >= 0.05 && split.weight() <= 1);
                if (planned.keys().isPresent()) {
                    assertThat(splits).hasSize(1);
                } else {
                    assertThat(baseBytes / splits.size()).as("seed %s", seed).isLessThanOrEqualTo(maxBytes);
                }
            }
        }
    }

    private static long randomSize(Random random) {
        return random.nextLong(1L << random.nextInt(1, 40));
    }

    /** With no base file if that would be empty. */
    private static FileSlice slice(long baseBytes, long logBytes) {
        return new FileSlice(
                "",
                Optional.of(new BaseFile("group_0-0-0_1.parquet", baseBytes, 0, Optional.empty()))
                        .filter(_ -> baseBytes > 0),
                List.of(new LogFile(".group_2.log.1_0-0-0", logBytes, 0, List.of())),
                new CommittedInstants(
                        InstantTime.BEGINNING, Set.of(InstantTime.of("1"), InstantTime.of("2")), Set.of()),
                true);
    }
}
