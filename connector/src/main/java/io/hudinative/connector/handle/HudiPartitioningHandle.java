/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import io.hudinative.format.type.HudiType;
import io.hudinative.split.bucket.Bucketing;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import java.util.List;

/** Tables with equal handles have equal keys in equal buckets. */
public record HudiPartitioningHandle(int bucketCount, List<HudiType.Kind> keyTypes)
        implements ConnectorPartitioningHandle {
    public static HudiPartitioningHandle of(Bucketing bucketing) {
        return new HudiPartitioningHandle(
                bucketing.count(),
                bucketing.columns().stream().map(column -> column.type().kind()).toList());
    }
}
