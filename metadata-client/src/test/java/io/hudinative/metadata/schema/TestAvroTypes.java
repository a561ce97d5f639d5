/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import org.junit.jupiter.api.Test;

final class TestAvroTypes {
    private static final String SCHEMA = """
            {"type": "record", "name": "row", "fields": [
              {"name": "id", "type": "long", "doc": "The order"},
              {"name": "state", "type": ["string", "null"], "default": "new"},
              {"name": "tags", "type": ["null", {"type": "array", "items": "string"}], "default": null},
              {"name": "prices", "type": {"type": "map", "values": ["null", "int"]}}]}
            """;

    @Test
    void keepsNullabilityDocsAndDefaults() {
        HudiType type = AvroTypes.of(AvroSchemas.parse(SCHEMA));
        assertThat(type.fields()).extracting(HudiField::nullable).containsExactly(false, true, true, false);
        assertThat(type.child(2).fields()).extracting(HudiField::nullable).containsExactly(false);
        assertThat(type.child(3).fields()).extracting(HudiField::nullable).containsExactly(false, true);
        assertThat(type.fields().get(0).comment()).contains("The order");
        assertThat(type.fields().get(1).defaultValue()).contains("\"new\"");
        assertThat(type.fields()
                        .getFirst()
                        .withId(7)
                        .withName("key")
                        .withType(HudiType.STRING)
                        .nullable())
                .isFalse();
    }

    @Test
    void nullabilityDoesNotTellTypesApart() {
        HudiType required = AvroTypes.of(AvroSchemas.parse(SCHEMA));
        HudiType nullable = AvroTypes.of(AvroSchemas.parse(SCHEMA.replace("\"long\"", "[\"null\", \"long\"]")));
        assertThat(nullable.fields().getFirst().nullable()).isTrue();
        assertThat(nullable).isEqualTo(required).hasSameHashCodeAs(required);
    }
}
