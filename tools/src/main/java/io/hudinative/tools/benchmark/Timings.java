/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import java.util.List;
import java.util.OptionalDouble;

/** The times of one contender's runs. */
record Timings(String contender, List<Double> milliseconds) {
    /** The runs of one of several questions that were asked in turn. */
    Timings of(int question, int questions) {
        return new Timings(
                contender,
                Lists.partition(milliseconds, questions).stream()
                        .map(round -> round.get(question))
                        .toList());
    }

    double first() {
        return milliseconds.getFirst();
    }

    /** Returns the median of the runs after the first, if there are any. */
    OptionalDouble warmMedian() {
        return milliseconds.size() < 2
                ? OptionalDouble.empty()
                : OptionalDouble.of(Quantiles.median().compute(milliseconds.subList(1, milliseconds.size())));
    }

    double median() {
        return percentile(50);
    }

    double percentile(int index) {
        return Quantiles.percentiles().index(index).compute(milliseconds);
    }
}
