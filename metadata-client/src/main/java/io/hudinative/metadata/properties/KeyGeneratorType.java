/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.properties;

/** The families of Hudi's key generators, by what a reader may assume about their keys and paths. */
public enum KeyGeneratorType {
    /** One key field's value is the key. */
    SIMPLE,
    /** Keys have the form {@code a:1,b:2}. Releases disagree on whether a single field's name precedes its value. */
    COMPLEX,
    /** As {@link #SIMPLE} for one key field, and as {@link #COMPLEX} for several. */
    NON_PARTITIONED,
    /** Partition paths are formatted times. */
    TIMESTAMP,
    /** Each partition field is plain or a formatted time. */
    CUSTOM,
    /** The generator is the user's own class or is not recorded, so nothing may be assumed. */
    UNKNOWN;

    public static KeyGeneratorType of(TableProperties properties) {
        String name = properties
                .get("hoodie.table.keygenerator.class", "hoodie.table.keygenerator.type")
                .orElse("");
        if (name.startsWith("org.apache.hudi.keygen.")) {
            name = name.substring("org.apache.hudi.keygen.".length()).replaceFirst("(Avro)?KeyGenerator$", "");
        }
        return switch (name.replaceFirst("_AVRO$", "")) {
            case "Simple", "SIMPLE" -> SIMPLE;
            case "Complex", "COMPLEX" -> COMPLEX;
            case "Nonpartitioned", "NON_PARTITION" -> NON_PARTITIONED;
            case "TimestampBased", "TIMESTAMP" -> TIMESTAMP;
            case "Custom", "CUSTOM" -> CUSTOM;
            default -> UNKNOWN;
        };
    }
}
