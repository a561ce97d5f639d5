/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.time.ZoneOffset.UTC;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.trino.spi.block.SqlRow;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.expression.Call;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.expression.FieldDereference;
import io.trino.spi.expression.FunctionName;
import io.trino.spi.expression.StandardFunctions;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DateType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.UuidType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Works out which values of its columns a condition allows, where the engine does not. For example,
 * {@code contains(ARRAY[3, 7], id)} allows 3 and 7. The result may allow too many values, so it is only fit for
 * pruning.
 */
record ImpliedDomains(Map<String, ColumnHandle> assignments, ZoneId sessionZone, boolean trustsUuidText) {
    TupleDomain<HudiColumnHandle> of(ConnectorExpression condition) {
        if (!(condition instanceof Call call)) {
            return TupleDomain.all();
        }
        List<ConnectorExpression> arguments = call.getArguments();
        FunctionName function = call.getFunctionName();
        if (function.equals(StandardFunctions.AND_FUNCTION_NAME)) {
            return TupleDomain.intersect(Lists.transform(arguments, this::of));
        }
        if (function.equals(StandardFunctions.OR_FUNCTION_NAME) && !arguments.isEmpty()) {
            return TupleDomain.columnWiseUnion(arguments.stream().map(this::of).toList());
        }
        if (!arguments.isEmpty() && arguments.getFirst().getType() instanceof RowType type) {
            Optional<List<Constant>> rows = Optional.empty();
            if (function.equals(StandardFunctions.IN_PREDICATE_FUNCTION_NAME)) {
                rows = Comparison.items(arguments.getLast(), type);
            } else if (function.equals(StandardFunctions.EQUAL_OPERATOR_FUNCTION_NAME)) {
                rows = Comparison.constants(arguments.subList(1, 2), type);
            }
            return rows.map(known -> ofRows(arguments.getFirst(), known)).orElse(TupleDomain.all());
        }
        return Comparison.of(condition)
                .map(comparison -> where(comparison.subject(), comparison.values()))
                .orElse(TupleDomain.all());
    }

    /** Turns a list of a struct's values into a domain for each field, as statistics exist only for fields. */
    static TupleDomain<HudiColumnHandle> ofStruct(HudiColumnHandle column, Domain domain) {
        if (!(domain.getType() instanceof RowType type)
                || domain.isNullAllowed()
                || !domain.getValues().isDiscreteSet()) {
            return TupleDomain.all();
        }
        List<Constant> rows = domain.getValues().getDiscreteSet().stream()
                .map(row -> new Constant(row, type))
                .toList();
        return new ImpliedDomains(Map.of("struct", column), UTC, false).ofRows(new Variable("struct", type), rows);
    }

    /** Returns the values that each field can have if the struct equals one of the rows. */
    private TupleDomain<HudiColumnHandle> ofRows(ConnectorExpression struct, List<Constant> rows) {
        List<Type> types = Lists.transform(((RowType) struct.getType()).getFields(), RowType.Field::getType);
        List<TupleDomain<HudiColumnHandle>> domains = new ArrayList<>();
        for (int index = 0; index < types.size(); index++) {
            int field = index;
            Type type = types.get(field);
            if (Comparison.isTotallyOrdered(type)) {
                List<Constant> values = rows.stream()
                        .flatMap(row -> Stream.ofNullable((SqlRow) row.getValue()))
                        .map(row -> new Constant(
                                TypeUtils.readNativeValue(type, row.getRawFieldBlock(field), row.getRawIndex()), type))
                        .toList();
                List<?> comparable = Comparison.values(values);
                // Under IS NOT DISTINCT FROM, a null or a NaN in a row matches too, and a set of values holds neither.
                if (comparable.size() == values.size()) {
                    domains.add(where(new FieldDereference(type, struct, field), ValueSet.copyOf(type, comparable)));
                }
            }
        }
        return TupleDomain.intersect(domains);
    }

    private TupleDomain<HudiColumnHandle> where(ConnectorExpression subject, ValueSet values) {
        Optional<HudiColumnHandle> column = column(subject).filter(HudiColumnHandle::prunable);
        if (column.isPresent()) {
            return TupleDomain.withColumnDomains(Map.of(column.get(), Domain.create(values, false)));
        }
        if (!(subject instanceof Call call)
                || call.getFunctionName().getCatalogSchema().isPresent()
                || call.getArguments().isEmpty()) {
            return TupleDomain.all();
        }
        ConnectorExpression source =
                CalendarFunctions.instantOf(call).orElse(call.getArguments().getFirst());
        return sourceValues(call, source, values)
                .map(allowed -> where(source, allowed))
                .orElse(TupleDomain.all());
    }

    private Optional<HudiColumnHandle> column(ConnectorExpression expression) {
        return switch (expression) {
            case Variable variable -> Optional.ofNullable((HudiColumnHandle) assignments.get(variable.getName()));
            // A comparison with a row drops the names of a struct's fields.
            case Call cast
            when cast.getFunctionName().equals(StandardFunctions.CAST_FUNCTION_NAME)
                    && cast.getType() instanceof RowType row
                    && cast.getArguments().getFirst().getType() instanceof RowType struct
                    && row.getTypeParameters().equals(struct.getTypeParameters()) ->
                column(cast.getArguments().getFirst());
            case FieldDereference field ->
                column(field.getTarget())
                        .map(HudiColumnHandle::column)
                        .map(struct -> HudiColumnHandle.of(
                                struct.child(struct.type().fields().get(field.getField()))));
            default -> Optional.empty();
        };
    }

    /** Returns the values of a call's argument {@code source} for which the call can give one of the results. */
    private Optional<ValueSet> sourceValues(Call call, ConnectorExpression source, ValueSet results) {
        String function = call.getFunctionName().getName();
        Type from = source.getType();
        Type to = call.getType();
        if (function.equals("$cast") && from.equals(VARCHAR)) {
            if (to.equals(DateType.DATE)) {
                return Optional.of(
                        results.isNone()
                                ? ValueSet.none(VARCHAR)
                                : Spellings.ofDates(results.getRanges().getSpan()));
            }
            return to.equals(UuidType.UUID) && trustsUuidText ? Spellings.ofUuids(results) : Optional.empty();
        }
        if (CalendarFunctions.instantOf(call).isPresent()) {
            return zone(source).flatMap(zone -> CalendarFunctions.instants(call, zone, results));
        }
        if (!Set.of("$cast", "at_timezone", "with_timezone").contains(function)
                || !TimeSpans.supports(from)
                || !TimeSpans.supports(to)) {
            return Optional.empty();
        }
        TimeSpans spans = TimeSpans.of(results).beforeCast(from, to);
        boolean fromInstant = from instanceof TimestampWithTimeZoneType;
        if (fromInstant == to instanceof TimestampWithTimeZoneType) {
            return Optional.of(spans.as(from));
        }
        return fromInstant
                ? zone(source).map(zone -> spans.toInstants(zone).as(from))
                : zone(call).map(zone -> spans.toLocalTimes(zone).as(from));
    }

    /** Returns the zone that all values of a zoned timestamp expression have, if that is known. Columns are in UTC. */
    private Optional<ZoneId> zone(ConnectorExpression expression) {
        if (!(expression instanceof Call call)) {
            return column(expression).map(_ -> UTC);
        }
        String function = call.getFunctionName().getName();
        if (function.equals("date_trunc")) {
            return CalendarFunctions.instantOf(call).flatMap(this::zone);
        }
        if (function.equals("$cast")) {
            ConnectorExpression source = call.getArguments().getFirst();
            return switch (source.getType()) {
                case TimestampWithTimeZoneType _ -> zone(source);
                case Type local when TimeSpans.supports(local) -> Optional.of(sessionZone);
                default -> Optional.empty();
            };
        }
        if ((function.equals("at_timezone") || function.equals("with_timezone"))
                && call.getArguments().getLast() instanceof Constant constant
                && constant.getValue() instanceof Slice name) {
            return TimeZoneKey.getTimeZoneKeys().stream()
                    .filter(zone -> zone.getId().equalsIgnoreCase(name.toStringUtf8()))
                    .findFirst()
                    .map(TimeZoneKey::getZoneId);
        }
        return Optional.empty();
    }
}
