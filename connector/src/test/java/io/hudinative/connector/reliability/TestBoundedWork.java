/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.reliability;

import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.airlift.slice.Slice;
import io.hudinative.connector.config.BundledConfig;
import io.hudinative.connector.config.CatalogConfig;
import io.hudinative.connector.config.HudiConfig;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.config.RegionConfig;
import io.hudinative.connector.config.TrustConfig;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.prune.PlannedSlice;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.hudinative.split.statistics.StatisticsEstimator;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.trino.Session;
import io.trino.filesystem.tracing.FileSystemAttributes;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.testing.TestingConnectorSession;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a query makes the coordinator read and hold. */
final class TestBoundedWork {
    private final TestLake lake = TestLake.shared();

    @Test
    void slicesShareOneListOfAbsentKeys() {
        List<Slice> keys = IntStream.range(0, 500)
                .mapToObj(key -> utf8Slice("trip-0" + key + "x"))
                .toList();
        List<PlannedSlice> planned = plan(keys, new PlanningMemory(Long.MAX_VALUE));
        Set<List<String>> lists = Sets.newIdentityHashSet();
        planned.forEach(slice -> lists.add(slice.keys().orElseThrow().doubtful()));
        assertThat(planned).hasSizeGreaterThan(3);
        assertThat(Iterables.getOnlyElement(lists)).hasSameSizeAs(keys);
    }

    @Test
    void keysThatDoNotFitThePlanningMemoryAreAFilterLikeAnyOther() {
        List<Slice> keys = IntStream.range(0, 900)
                .mapToObj(key -> utf8Slice("trip-0" + key + "x"))
                .toList();
        assertThat(plan(keys, new PlanningMemory(Long.MAX_VALUE)))
                .allMatch(slice -> slice.keys().isPresent());
        assertThat(plan(keys, new PlanningMemory(100_000)))
                .isNotEmpty()
                .allMatch(slice -> slice.keys().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT label FROM bounded WHERE id = 'k00014x'",
                "SELECT * FROM TABLE(system.validate('lake', 'bounded'))"
            })
    void planningReadsNoLogAndEveryReadIsTraced(String sql) {
        lake.query("CALL system.flush_caches()");
        lake.runner()
                .executeWithPlan(TestLake.session().build(), sql.replace("bounded", lake.table("v9_mor_many_pages")));
        assertEventually(() -> {
            Map<String, SpanData> spans = Maps.uniqueIndex(lake.runner().getSpans(), SpanData::getSpanId);
            Multimap<Boolean, String> readWhilePlanning = HashMultimap.create();
            for (SpanData span : spans.values()) {
                String location = span.getAttributes().get(FileSystemAttributes.FILE_LOCATION);
                if (location != null) {
                    assertThat(span.getParentSpanContext().isValid())
                            .as(location)
                            .isTrue();
                    readWhilePlanning.put(
                            Stream.iterate(span, Objects::nonNull, child -> spans.get(child.getParentSpanId()))
                                    .anyMatch(ancestor -> ancestor.getName().matches("Hudi.(plan|validate)")),
                            QueryTrace.belowTable(location));
                }
            }
            Predicate<String> dataLog = path -> !path.startsWith(".hoodie") && path.contains(".log.");
            assertThat(readWhilePlanning.get(true)).isNotEmpty().noneMatch(dataLog);
            assertThat(readWhilePlanning.get(false)).anyMatch(dataLog);
        });
    }

    @Test
    void validationReadsTheRecordIndexOnceForEachPartitionAtMost() {
        QueryTrace trace = QueryTrace.of(
                lake.runner(),
                TestLake.session().build(),
                "SELECT * FROM TABLE(system.validate('lake', '%s'))".formatted(lake.table("v9_mor_trips")));
        Multiset<String> opened = trace.operations().stream()
                .filter(operation ->
                        operation.kind().equals("newInput") && operation.path().contains("record_index/"))
                .map(QueryTrace.FileOperation::path)
                .collect(toImmutableMultiset());
        Snapshot snapshot = UnpackedTables.latest("v9_mor_trips");
        assertThat(opened.entrySet())
                .isNotEmpty()
                .allSatisfy(file -> assertThat(file.getCount())
                        .isLessThan(UnpackedTables.slices(snapshot).size()));
    }

    @Test
    void estimatesLoadOnlyTheColumnsThatAQueryNames() {
        Snapshot snapshot = UnpackedTables.latest("v9_mor_trips");
        ScanRequest request = ScanRequest.of(TupleDomain.all(), ScanRequest.Settings.of(EnumSet.allOf(Index.class)));
        assertThat(StatisticsEstimator.estimate(
                                snapshot, request, column -> column.dottedName().equals("ts"))
                        .orElseThrow()
                        .columns()
                        .keySet())
                .extracting(ColumnReference::dottedName)
                .contains("ts")
                .doesNotContain("fare", "rider", "driver");
    }

    @Test
    void sessionCannotRaiseMergeMemoryPastTheHeap() {
        HudiSessionProperties properties = new HudiSessionProperties(
                new HudiConfig(),
                new TrustConfig(),
                new RegionConfig(),
                new BundledConfig(),
                new CatalogConfig(),
                new ParquetReaderConfig());
        ConnectorSession session = TestingConnectorSession.builder()
                .setPropertyMetadata(properties.properties())
                .setPropertyValues(Map.of("merge_max_memory", "1PB"))
                .build();
        assertThat(properties.readOptions(session).mergeMemoryBytes())
                .isBetween(1L, Runtime.getRuntime().maxMemory() / 2);
    }

    @Test
    void firstLookupInAFileLeavesMostOfItsKeysUnread() {
        lake.copy("v9_mor_many_pages", "first_lookup");
        Session session = TestLake.trustingSession()
                .setCatalogSessionProperty("hudi", "merge_cache_enabled", "false")
                .build();
        lake.query(session, "SELECT count(id) FROM first_lookup");
        QueryTrace lookup = QueryTrace.of(
                lake.runner(), session, "SELECT id FROM first_lookup WHERE _hoodie_record_key = 'k00014'");
        QueryTrace scan = QueryTrace.of(
                lake.runner(), session, "SELECT id FROM first_lookup WHERE trim(_hoodie_record_key) = 'k00014'");
        assertThat(lookup.rows()).hasSize(1).isEqualTo(scan.rows());
        assertThat(lookup.count("read.bytesRead")).isLessThan(scan.count("read.bytesRead") / 2);
    }

    /** With no file's keys at hand, as on a coordinator that is no worker. */
    private static List<PlannedSlice> plan(List<Slice> keys, PlanningMemory memory) {
        Snapshot snapshot = UnpackedTables.latest("v9_mor_trips");
        ScanPlanner planner = ScanPlanner.start(
                snapshot,
                ScanRequest.of(
                        TupleDomain.withColumnDomains(
                                Map.of(RecordKeyColumn.STORED, Domain.multipleValues(VARCHAR, keys))),
                        ScanRequest.Settings.of(EnumSet.of(Index.FILES_INDEX, Index.RECORD_INDEX))),
                PlanningTools.metadataOnly(snapshot, memory.lease()));
        List<PlannedSlice> planned = new ArrayList<>();
        while (planner.hasNext()) {
            planned.addAll(planner.next());
        }
        return planned;
    }
}
