/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import com.google.common.collect.MoreCollectors;
import io.trino.spi.procedure.Procedure;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/** Makes a procedure of the {@code system} schema from a public method. */
public final class Procedures {
    private Procedures() {}

    public static <T> Procedure of(String name, T target, String methodName, Procedure.Argument... arguments) {
        Method method = Arrays.stream(target.getClass().getMethods())
                .filter(candidate -> candidate.getName().equals(methodName))
                .collect(MoreCollectors.onlyElement());
        try {
            return new Procedure(
                    "system",
                    name,
                    List.of(arguments),
                    MethodHandles.publicLookup().unreflect(method).bindTo(target));
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
