/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableMap;
import io.trino.spi.catalog.CatalogName;
import java.util.Map;

/** Names the JMX beans of which a catalog has several. */
public final class BeanNames {
    private BeanNames() {}

    /**
     * Returns a name such as {@code type=Region_east,name=hudi,region=east}. Trino's metrics endpoint names a series by
     * a bean's {@code type} and {@code name} alone, so the type has to say which region or cache it is.
     */
    public static Map<String, String> of(String kind, CatalogName catalog, String member) {
        return ImmutableMap.of(
                "type", kind + "_" + member, "name", catalog.toString(), kind.toLowerCase(ENGLISH), member);
    }
}
