/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.table.RecordKeys;
import java.util.List;

/** The lists of texts that writers may have hashed to find a row's bucket. */
public interface BucketSpellings {
    /** The values as they are, which a join without a shuffle relies on. */
    BucketSpellings EXACT = List::of;

    /** @param values of the hash fields, in the order of the record key */
    List<List<String>> of(List<String> values);

    /** Releases differ in whether they hash a lone field's name too, and in the order of several fields. */
    static BucketSpellings ofAnyWriter(RecordKeys keys, BucketOptions options, List<ColumnReference> fields) {
        if (keys.fields().size() == 1) {
            boolean named =
                    keys.generator() != KeyGeneratorType.SIMPLE && keys.generator() != KeyGeneratorType.TIMESTAMP;
            return named ? values -> Lists.transform(keys.encodings(values), List::of) : EXACT;
        }
        List<String> names = Lists.transform(fields, field -> field.dottedName().toLowerCase(ENGLISH));
        List<Integer> configured = options.hashFields().stream()
                .map(name -> names.indexOf(name.toLowerCase(ENGLISH)))
                .toList();
        return configured.isEmpty() ? EXACT : values -> List.of(values, Lists.transform(configured, values::get));
    }
}
