/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.request;

import io.hudinative.format.type.ColumnReference;
import io.trino.spi.predicate.Domain;
import java.util.List;

/**
 * A condition on a function of one column, such as {@code substring(name, 1, 2) = 'ab'}.
 *
 * @param function Trino's name for the function
 * @param arguments the function's arguments after the column
 * @param domain the wanted results, as varchar or bigint
 */
public record ExpressionCondition(ColumnReference column, String function, List<Long> arguments, Domain domain) {}
