/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import com.google.common.math.Quantiles;
import java.util.List;

/** The times of one contender's runs. */
record Timings(String contender, List<Double> milliseconds) {
    double median() {
        return percentile(50);
    }

    double percentile(int index) {
        return Quantiles.percentiles().index(index).compute(milliseconds);
    }
}
