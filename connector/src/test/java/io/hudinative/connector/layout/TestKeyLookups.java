/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.layout;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each table's scenario.sql lists its rows by id. */
final class TestKeyLookups {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            v8_cow_both_key_encodings | id = 1                       | 1   | 1
            v8_cow_both_key_encodings | id = 6                       | 6   | 1
            v8_cow_both_key_encodings | id = 3                       | 3 3 | 2
            v8_cow_both_key_encodings | _hoodie_record_key = 'id:3'  | 3   | 1
            v8_cow_both_key_encodings | id = 99                      |     | 0
            v9_mor_composite_key      | a = '' AND b = 1             | 2   | 1
            v9_mor_composite_key      | a = 'x,b:1' AND b = 2        | 6   | 1
            v9_mor_composite_key      | a = '日本' AND b = -3        | 8   | 1
            v9_mor_composite_key      | a IS NULL AND b = 2          | 7   | 2
            v9_mor_composite_key      | a = 'x' AND b IS NULL        | 4   | 2
            v9_mor_no_meta_fields     | a = '' AND b = 1 AND ts = 110 | 2  | 2
            v9_mor_no_meta_fields     | a IS NULL                    | 7   | 2
            v6_mor_no_meta_fields     | id IN (2, 3) AND ts >= 100   | 2   | 2
            v9_mor_own_keygen         | id = 2                       | 2   | 2
            v9_mor_own_keygen         | _hoodie_record_key = '2'     | 1   | 1
            v5_mor_kryo_long          | code IN ('ключ', '日本😀', 'kept') | 6 | 1
            """)
    void findsTheRowsOfAKey(String table, String condition, String ids, long slices) {
        assertThat(Selection.of(table, condition)).isEqualTo(Selection.expected(ids, slices));
    }
}
