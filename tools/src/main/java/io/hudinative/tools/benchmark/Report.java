/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The results as Markdown, ready for docs/benchmarks.md. */
final class Report {
    private Report() {}

    static String setting(String trinoVersion, Optional<BenchmarkTable> table) {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return String.format(
                Locale.ROOT,
                "%sTrino %s; Java %s; %s %s, %d cores, %.0f GiB%n",
                table.map(read -> String.format(Locale.ROOT, "%,d rows; ", read.rows()))
                        .orElse(""),
                trinoVersion,
                Runtime.version(),
                system.getName(),
                system.getArch(),
                system.getAvailableProcessors(),
                system.getTotalMemorySize() / (double) (1 << 30));
    }

    /** Formats the results as a table, with the first timings as the baseline. */
    static String table(String title, List<Timings> results) {
        Timings baseline = results.getFirst();
        StringBuilder text = new StringBuilder(
                "%s, %d rounds:%n%n".formatted(title, baseline.milliseconds().size()));
        text.append(line("Reader", "Median, ms", "10th to 90th, ms", "99th, ms", "Ratio"));
        text.append(line("---", "---:", "---:", "---:", "---:"));
        for (Timings timings : results) {
            text.append(line(
                    timings.contender(),
                    String.format(Locale.ROOT, "%.1f", timings.median()),
                    String.format(Locale.ROOT, "%.1f to %.1f", timings.percentile(10), timings.percentile(90)),
                    timings.milliseconds().size() < 100
                            ? ""
                            : String.format(Locale.ROOT, "%.1f", timings.percentile(99)),
                    String.format(Locale.ROOT, "%.2f", timings.median() / baseline.median())));
        }
        return text.toString();
    }

    /** Formats each question's medians, and the geometric mean of their ratios. */
    static String perQuestion(String title, int questions, Timings baseline, Timings other) {
        StringBuilder text =
                new StringBuilder("%s, %d rounds:%n%n| Query | %s, ms | %s, ms | Ratio |%n|---|---:|---:|---:|%n"
                        .formatted(
                                title,
                                baseline.milliseconds().size() / questions,
                                baseline.contender(),
                                other.contender()));
        double logSum = 0;
        for (int question = 0; question < questions; question++) {
            double limit = baseline.of(question, questions).median();
            double time = other.of(question, questions).median();
            logSum += Math.log(time / limit);
            text.append(String.format(
                    Locale.ROOT, "| %d | %.0f | %.0f | %.2f |%n", question + 1, limit, time, time / limit));
        }
        return text.append(String.format(Locale.ROOT, "| geometric mean | | | %.2f |%n", Math.exp(logSum / questions)))
                .toString();
    }

    /** A row for each question, with each contender's median and its ratio to the first one's. */
    static String byQuestion(String title, List<String> questions, List<Timings> results) {
        StringBuilder text = new StringBuilder("%s, %d rounds:%n%n| Query |"
                .formatted(title, results.getFirst().milliseconds().size() / questions.size()));
        results.forEach(timings -> text.append(" %s, ms |".formatted(timings.contender())));
        text.append("%n|---|%s%n".formatted("---:|".repeat(results.size())));
        for (int question = 0; question < questions.size(); question++) {
            double baseline = results.getFirst().of(question, questions.size()).median();
            text.append(String.format(Locale.ROOT, "| %s | %.1f |", questions.get(question), baseline));
            for (Timings timings : results.subList(1, results.size())) {
                double median = timings.of(question, questions.size()).median();
                text.append(String.format(Locale.ROOT, " %.1f (%.2f) |", median, median / baseline));
            }
            text.append(System.lineSeparator());
        }
        return text.toString();
    }

    /** Formats the first round apart from the others. A ratio is the first side's time over that of the row's side. */
    static String coldAndWarm(String title, List<Timings> results) {
        Timings subject = results.getFirst();
        StringBuilder text = new StringBuilder(
                "%s:%n%n| Side | Rounds | Cold, ms | Warm median, ms | First row over this, cold | Warm |%n|---|---:|---:|---:|---:|---:|%n"
                        .formatted(title));
        boolean starred = false;
        for (Timings side : results) {
            String warm = "";
            String warmRatio = "";
            if (side.warmMedian().isPresent()) {
                warm = String.format(Locale.ROOT, "%,.0f", side.warmMedian().getAsDouble());
            }
            if (subject.warmMedian().isPresent()) {
                warmRatio = String.format(
                        Locale.ROOT,
                        "%.3f%s",
                        subject.warmMedian().getAsDouble() / side.warmMedian().orElse(side.first()),
                        warm.isEmpty() ? " *" : "");
                starred |= warm.isEmpty();
            }
            text.append(String.format(
                    Locale.ROOT,
                    "| %s | %d | %,.0f | %s | %.3f | %s |%n",
                    side.contender(),
                    side.milliseconds().size(),
                    side.first(),
                    warm,
                    subject.first() / side.first(),
                    warmRatio));
        }
        if (starred) {
            text.append("%n\\* Over that side's only round, which was cold.%n".formatted());
        }
        return text.toString();
    }

    private static String line(String reader, String median, String spread, String tail, String ratio) {
        return "| %-20s | %10s | %18s | %8s | %5s |%n".formatted(reader, median, spread, tail, ratio);
    }
}
