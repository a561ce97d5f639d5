/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import com.google.inject.Inject;
import io.hudinative.format.Counters;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import java.util.function.Supplier;

/** Makes tracing spans for the steps of a query that wait on storage. The file systems' own spans nest in them. */
public final class HudiTracing {
    private final Tracer tracer;

    @Inject
    public HudiTracing(Tracer tracer) {
        this.tracer = tracer;
    }

    /** Starts a span, which the caller must end. */
    public Span start(String step, String location) {
        return tracer.spanBuilder("Hudi." + step)
                .setAttribute("trino.hudi.location", location)
                .startSpan();
    }

    public <T> T trace(String step, String location, Supplier<T> work) {
        Span span = start(step, location);
        try {
            return within(span, work);
        } finally {
            span.end();
        }
    }

    public static <T> T within(Span span, Supplier<T> work) {
        try (Scope _ = span.makeCurrent()) {
            return work.get();
        } catch (RuntimeException e) {
            span.setStatus(StatusCode.ERROR).recordException(e);
            throw e;
        }
    }

    public static void end(Span span, Counters counters) {
        if (span.isRecording()) {
            counters.values().forEach((name, value) -> span.setAttribute("trino.hudi." + name, value));
        }
        span.end();
    }
}
