/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** At 10 a table has the columns qty and note. At 20 note is dropped, and at 30 qty is renamed to note. */
final class TestSchemaHistory {
    private static final HudiField PRESENT =
            HudiField.of("note", HudiType.STRING).withId(1);
    private static final SchemaHistory HISTORY = new SchemaHistory(
            List.of(
                    new SchemaHistory.Version(InstantTime.of("10"), Map.of(1, "qty"), Set.of("note")),
                    new SchemaHistory.Version(InstantTime.of("20"), Map.of(1, "qty"), Set.of()),
                    new SchemaHistory.Version(InstantTime.of("30"), Map.of(), Set.of())),
            Map.of(),
            Set.of(1),
            MicrosLabel.RIGHT);

    @ParameterizedTest
    @CsvSource({
        "15, qty note, qty",
        "35, note, note",
        // The write began while the rename was pending.
        "35, qty, qty",
        // A partial block that holds only the dropped column.
        "15, note, qty"
    })
    void fileIsReadByTheNamesThatItHas(String instant, String fields, String expected) {
        HudiType file = HudiType.struct(Stream.of(fields.split(" "))
                .map(name -> HudiField.of(name, HudiType.STRING))
                .toList());

        InstantTime names = HISTORY.namesOf(file, InstantTime.of(instant), HudiType.struct(List.of(PRESENT)));

        assertThat(HISTORY.asWritten(PRESENT, names).name()).isEqualTo(expected);
    }
}
