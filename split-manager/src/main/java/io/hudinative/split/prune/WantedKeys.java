/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The record keys that a predicate confines a query to.
 *
 * @param spellings for each wanted row, the keys under which some release of Hudi may have stored it
 */
public record WantedKeys(List<List<String>> spellings, Condition condition) {
    /** What must be known of a file before its wanted rows can be found by these keys. */
    public enum Condition {
        /** The filter names the keys, or the session trusts the way by which they were found. */
        NONE,
        /** The keys were spelled from values of the key columns, so the {@link KeyClaim} must hold. */
        SPELLED,
        /** An audited secondary index gave the keys, so the file must be one of the audited ones. */
        AUDITED
    }

    /** With more keys than this, a scan is as fast as a lookup. */
    public static final int MAX_KEYS = 100_000;

    private static final int MAX_SPELLINGS = 4 * MAX_KEYS;
    private static final int BYTES_PER_KEY = 300;
    private static final int BYTES_PER_SPELLING = 100;

    /** The keys that the filter names, or else those that its values of the key columns spell. */
    public static Optional<WantedKeys> of(RecordKeys keys, ScanRequest request) {
        Condition ifDerived = request.settings().trusts(Assumption.KEY_COLUMNS) ? Condition.NONE : Condition.SPELLED;
        return stated(keys, request.domains()).or(() -> derived(keys, request.domains(), ifDerived));
    }

    private static Optional<WantedKeys> stated(RecordKeys keys, Map<ColumnReference, Domain> domains) {
        return domains.entrySet().stream()
                .filter(entry -> keys.stored() && entry.getKey().dottedName().equals(MetaColumns.RECORD_KEY))
                .findFirst()
                .flatMap(entry -> texts(entry.getValue()))
                .map(texts -> new WantedKeys(texts.stream().map(List::of).toList(), Condition.NONE));
    }

    static Optional<WantedKeys> derived(RecordKeys keys, Map<ColumnReference, Domain> domains, Condition condition) {
        if (!keys.stored() || !keys.derivable()) {
            return Optional.empty();
        }

        return product(keys.fields(), field -> values(domains.get(field)))
                .filter(rows -> rows.isEmpty()
                        || (long) rows.size() * keys.spellings(rows.getFirst()).size() <= MAX_SPELLINGS)
                .map(rows -> new WantedKeys(rows.stream().map(keys::spellings).toList(), condition));
    }

    /** Returns every combination of one wanted value for each field, as text, if there are few enough. */
    static Optional<List<List<String>>> combinations(
            List<ColumnReference> fields, Map<ColumnReference, Domain> domains) {
        return product(fields, field -> Optional.ofNullable(domains.get(field)).flatMap(WantedKeys::texts));
    }

    private static <T> Optional<List<List<T>>> product(
            List<ColumnReference> fields, Function<ColumnReference, Optional<List<T>>> choices) {
        List<List<T>> values = new ArrayList<>();
        long combinations = 1;
        for (ColumnReference field : fields) {
            Optional<List<T>> own = choices.apply(field);
            combinations *= own.map(List::size).orElse(0);
            if (own.isEmpty() || combinations > MAX_KEYS) {
                return Optional.empty();
            }
            values.add(own.get());
        }
        return Optional.of(Lists.cartesianProduct(values));
    }

    /** The values of a text or integer domain as Hudi prints them, if they are few and not null. */
    static Optional<List<String>> texts(Domain domain) {
        return discrete(domain)
                .map(all -> all.stream()
                        .map(value -> value instanceof Slice text ? text.toStringUtf8() : value.toString())
                        .toList());
    }

    /** Returns the values that a domain lists, each as a block of one position. */
    private static Optional<List<Block>> values(@Nullable Domain domain) {
        return Optional.ofNullable(domain)
                .flatMap(WantedKeys::discrete)
                .map(all -> all.stream()
                        .<Block>map(value -> TypeUtils.writeNativeValue(domain.getType(), value))
                        .toList());
    }

    private static Optional<Collection<?>> discrete(Domain domain) {
        ValueSet values = domain.getValues();
        if (domain.isNullAllowed()) {
            return Optional.empty();
        }
        // Trino's planner turns a list of adjacent integers into a range.
        Collection<?> all = values.isDiscreteSet()
                ? values.getDiscreteSet()
                : values.tryExpandRanges(1000).orElse(null);
        return all == null || all.size() > MAX_KEYS ? Optional.empty() : Optional.of(all);
    }

    /** Whether the keys are few enough for every split to carry them all. */
    public boolean fitInASplit() {
        return spellingCount() <= SliceLookup.MAX_UNPLACED_KEYS;
    }

    /** Estimates the memory that planning takes for the keys, with their entries in lists and maps. */
    long lookupBytes() {
        return (long) BYTES_PER_KEY * spellings.size() + BYTES_PER_SPELLING * spellingCount();
    }

    private long spellingCount() {
        return spellings.stream().mapToLong(List::size).sum();
    }

    public List<String> all() {
        return spellings.stream().flatMap(List::stream).toList();
    }
}
