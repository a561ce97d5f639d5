/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.ArgumentSpecification;
import io.trino.spi.function.table.ReturnTypeSpecification;
import java.util.List;

/** Drops a function's description, which Trino 476 has no place for. */
public abstract class TableFunction extends AbstractConnectorTableFunction {
    protected TableFunction(
            String name, List<ArgumentSpecification> arguments, ReturnTypeSpecification returned, String description) {
        super("system", name, arguments, returned);
    }
}
