/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.airlift.slice.SizeOf.instanceSize;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.services.job.ServiceTask;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.HostAddress;
import java.util.List;

/** One task of a table procedure. */
public record ServiceSplit(Work work, List<HostAddress> workers) implements HudiSplit {
    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    @JsonSubTypes({@JsonSubTypes.Type(Task.class), @JsonSubTypes.Type(Copy.class), @JsonSubTypes.Type(Flush.class)})
    public sealed interface Work {}

    /** @param location the table's folder in its primary region */
    public record Task(String location, WritePlan plan, int number, ServiceTask task) implements Work {}

    public record Copy(String primary, String replica, List<StoredFile> files) implements Work {}

    /** Has one particular worker drop its facts and caches now, and not with its next query. */
    public record Flush(Flushes upTo) implements Work {}

    @Override
    public boolean isRemotelyAccessible() {
        return !(work instanceof Flush);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return instanceSize(ServiceSplit.class);
    }

    @Override
    public String toString() {
        return work.getClass().getSimpleName();
    }
}
