/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import io.hudinative.format.type.HudiType;
import io.hudinative.split.bucket.Bucketing;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import java.util.List;

/**
 * The layout of a table with Hudi's bucket index. Two tables with equal handles keep equal keys in the same bucket, so
 * they can be joined without a shuffle.
 */
public record HudiPartitioningHandle(int bucketCount, List<HudiType.Kind> keyTypes)
        implements ConnectorPartitioningHandle {
    public static HudiPartitioningHandle of(Bucketing bucketing) {
        return new HudiPartitioningHandle(
                bucketing.count(),
                bucketing.columns().stream().map(column -> column.type().kind()).toList());
    }
}
