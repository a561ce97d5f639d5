/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How older files differ from the present schema. With Hudi's schema-on-read, fields have ids and can be renamed or
 * dropped, so each file must be read under the names that applied when it was written.
 *
 * @param versions the schema's versions, oldest first, or none if fields simply match by name
 * @param writtenUnder the version of each commit that did not use the newest version of its time
 * @param alteredFields the ids of the fields whose name or type has ever meant something else
 */
public record SchemaHistory(
        List<Version> versions,
        Map<InstantTime, InstantTime> writtenUnder,
        Set<Integer> alteredFields,
        MicrosLabel microsLabel) {
    public static final SchemaHistory NONE =
            new SchemaHistory(ImmutableList.of(), ImmutableMap.of(), ImmutableSet.of(), MicrosLabel.RIGHT);
    /** The former name of a field that did not exist yet. No file has a field of this name. */
    public static final String ABSENT = "";

    /**
     * One version of the schema, as it differs from the present one.
     *
     * @param formerNames the names, by field id, of the fields that had another name in this version
     * @param droppedNames the lower-case names of this version's fields that the present schema lacks
     */
    public record Version(InstantTime since, Map<Integer, String> formerNames, Set<String> droppedNames) {}

    public SchemaHistory with(MicrosLabel label) {
        return new SchemaHistory(versions, writtenUnder, alteredFields, label);
    }

    /** The field, with the names that it and its children had in the files of that commit. */
    public HudiField asWritten(HudiField field, InstantTime instant) {
        if (versions.isEmpty()) {
            return field;
        }
        return rename(field, versionAt(instant).formerNames());
    }

    private Version versionAt(InstantTime instant) {
        InstantTime time = writtenUnder.getOrDefault(instant, instant);
        Version current = versions.getFirst();
        for (Version version : versions) {
            if (!version.since().isAfter(time)) {
                current = version;
            }
        }
        return current;
    }

    /**
     * The instant whose names a file uses. That is its own, unless the file shows otherwise: a write that overlapped a
     * rename can have the names from the other side of it. Its commit says so too, but only until it is archived.
     */
    public InstantTime namesOf(HudiType fileType, InstantTime instant, HudiType schema) {
        if (alteredFields.isEmpty()) {
            return instant;
        }
        Version own = versionAt(instant);
        InstantTime best = instant;
        int fewestUnknown = unknownFields(fileType, schema, own);
        for (Version other : versions) {
            if (fewestUnknown > 0 && (renames(own, other) || renames(other, own))) {
                int unknown = unknownFields(fileType, schema, other);
                if (unknown < fewestUnknown) {
                    fewestUnknown = unknown;
                    best = other.since();
                }
            }
        }
        return best;
    }

    /** Whether the first version has a former name for a field that the second has under another name. */
    private static boolean renames(Version first, Version second) {
        return first.formerNames().entrySet().stream().anyMatch(name -> {
            String other = second.formerNames().get(name.getKey());
            return !name.getValue().equals(ABSENT)
                    && !ABSENT.equals(other)
                    && !name.getValue().equals(other);
        });
    }

    /** How many of the file's fields, at any depth, the version has no field for. */
    private static int unknownFields(HudiType stored, HudiType present, Version version) {
        if (stored.kind() != present.kind()) {
            return 0;
        }
        Map<String, HudiType> known = new HashMap<>();
        present.fields()
                .forEach(field -> known.put(
                        version.formerNames()
                                .getOrDefault(field.id(), field.name())
                                .toLowerCase(ENGLISH),
                        field.type()));
        int unknown = 0;
        for (HudiField field : stored.fields()) {
            String name = field.name().toLowerCase(ENGLISH);
            if (known.containsKey(name)) {
                unknown += unknownFields(field.type(), known.get(name), version);
            } else if (!version.droppedNames().contains(name)) {
                unknown++;
            }
        }
        return unknown;
    }

    private static HudiField rename(HudiField field, Map<Integer, String> names) {
        List<HudiField> children = field.type().fields().stream()
                .map(child -> rename(child, names))
                .toList();
        return field.withName(names.getOrDefault(field.id(), field.name()))
                .withType(field.type().withFields(children));
    }

    /**
     * Whether the column was ever renamed or given another type. Indexes go by name and keep old types, so they say
     * nothing reliable about such a column.
     */
    public boolean altered(ColumnReference column) {
        return column.path().stream().anyMatch(field -> alteredFields.contains(field.id()));
    }
}
