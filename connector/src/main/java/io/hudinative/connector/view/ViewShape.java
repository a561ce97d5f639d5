/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.view;

import static java.util.Locale.ENGLISH;

import io.hudinative.connector.catalog.StoredView;
import io.trino.sql.parser.ParsingException;
import io.trino.sql.parser.SqlParser;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SimpleGroupBy;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.Statement;
import io.trino.sql.tree.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the columns of a view whose rows depend only on the source's rows with the same value, as {@code day} does in totals by day. */
final class ViewShape {
    // A subquery or a window can look at any row. Such a word in a name or a text only costs a full refresh.
    private static final Pattern OTHER_ROWS =
            Pattern.compile("(?is).*\\b(OVER|VALUES|TABLE|SELECT\\b.*\\bSELECT)\\b.*");

    private static final Pattern TIME_OR_CHANCE = Pattern.compile(
            "(?is).*\\b(current_\\w+|localtime|localtimestamp|(now|rand|random|uuid|shuffle)\\\"?\\s*\\(|TABLESAMPLE).*");

    private ViewShape() {}

    /** Whether the query may give other rows from the same tables. Only later releases of Trino tell us that. */
    static boolean mayVary(String sql) {
        return TIME_OR_CHANCE.matcher(sql).matches();
    }

    /** Returns the position of each such column in the view, by the name of the source's column. */
    static Map<String, Integer> separableColumns(StoredView view) {
        if (OTHER_ROWS.matcher(view.sql()).matches()
                || !(parse(view.sql()).orElse(null) instanceof Query query)
                || query.getWith().isPresent()
                || query.getLimit().isPresent()
                || query.getOffset().isPresent()
                || !query.getFunctions().isEmpty()
                || !(query.getQueryBody() instanceof QuerySpecification select)
                || select.getLimit().isPresent()
                || select.getOffset().isPresent()) {
            return Map.of();
        }
        Relation from = select.getFrom().orElse(null);
        Optional<String> alias = Optional.empty();
        if (from instanceof AliasedRelation aliased && aliased.getColumnNames() == null) {
            alias = Optional.of(aliased.getAlias().getValue());
            from = aliased.getRelation();
        }
        if (!(from instanceof Table table) || table.getQueryPeriod().isPresent()) {
            return Map.of();
        }
        String qualifier = alias.orElse(table.getName().getSuffix());
        List<SelectItem> items = select.getSelect().getSelectItems();
        Map<String, Integer> columns = new HashMap<>();
        if (items.size() == 1
                && items.getFirst() instanceof AllColumns all
                && all.getTarget().isEmpty()
                && select.getGroupBy().isEmpty()) {
            IntStream.range(0, view.columns().size())
                    .forEach(position ->
                            columns.put(view.columns().get(position).name().toLowerCase(ENGLISH), position));
        }
        // A bare column beside an aggregate needs a GROUP BY that has it, so without one the query has no aggregates.
        for (int position = 0;
                position < items.size() && items.get(position) instanceof SingleColumn item;
                position++) {
            Optional<String> name = columnName(item.getExpression(), qualifier);
            if (name.isPresent()
                    && select.getGroupBy().stream()
                            .flatMap(groups -> groups.getGroupingElements().stream())
                            .allMatch(SimpleGroupBy.class::isInstance)) {
                columns.putIfAbsent(name.get(), position);
            }
        }
        return columns;
    }

    private static Optional<String> columnName(Expression expression, String qualifier) {
        Optional<Identifier> name = switch (expression) {
            case Identifier bare -> Optional.of(bare);
            case DereferenceExpression field
            when field.getBase() instanceof Identifier base && base.getValue().equalsIgnoreCase(qualifier) ->
                field.getField();
            default -> Optional.empty();
        };
        return name.map(identifier -> identifier.getValue().toLowerCase(ENGLISH));
    }

    private static Optional<Statement> parse(String sql) {
        try {
            return Optional.of(new SqlParser().createStatement(sql));
        } catch (ParsingException _) {
            // The server may be of a later release than our parser.
            return Optional.empty();
        }
    }
}
