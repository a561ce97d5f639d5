/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;
import static java.util.function.Predicate.not;

import com.google.common.base.CharMatcher;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The folders of a warehouse as schemas and tables. A schema is a folder of its name, with or without Hive's {@code
 * .db}, and the tables directly below the warehouse are in {@code default}.
 */
record WarehouseFolders(TableAccess root) {
    static final String DEFAULT_SCHEMA = "default";

    private static final String HIVE_SUFFIX = ".db";
    private static final CharMatcher PLAIN =
            CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('0', '9')).or(CharMatcher.anyOf("_-"));

    /** Returns the paths at which a table would lie if its folders were in lower case, with the most likely first. */
    static List<String> usualPaths(SchemaTableName name) {
        String schema = name.getSchemaName();
        List<String> paths = new ArrayList<>(List.of(schema + "/" + name.getTableName()));
        if (isFolderName(schema + HIVE_SUFFIX)) {
            paths.add(schema + HIVE_SUFFIX + "/" + name.getTableName());
        }
        if (schema.equals(DEFAULT_SCHEMA)) {
            paths.add(name.getTableName());
        }
        return paths;
    }

    /**
     * Whether a path may be built from the name without a listing. Access rules go by name, so no second name may lead
     * to a table, and storage may take {@code sales.} or {@code sal%65s} for {@code sales}. Nor does {@code sales.db}
     * name a schema.
     */
    static boolean isPlain(SchemaTableName name) {
        return PLAIN.matchesAllOf(name.getSchemaName() + name.getTableName());
    }

    static String tableName(String path) {
        return path.substring(path.indexOf('/') + 1).toLowerCase(ENGLISH);
    }

    List<String> schemas() {
        return root.parallel().map(folders(""), folder -> isTable(folder) ? DEFAULT_SCHEMA : schemaOf(folder)).stream()
                .distinct()
                .toList();
    }

    boolean hasSchema(String schema) {
        return !schemaFolders(schema).isEmpty()
                || (schema.equals(DEFAULT_SCHEMA) && schemas().contains(schema));
    }

    List<String> tablePaths(String schema, Predicate<String> wanted) {
        Stream<String> inSchema = schemaFolders(schema).stream()
                .flatMap(folder -> unlessDenied(() -> folders(folder), List.<String>of()).stream()
                        .map(table -> folder + "/" + table));
        Stream<String> loose = schema.equals(DEFAULT_SCHEMA) ? folders("").stream() : Stream.empty();
        return root.parallel()
                .flatMap(
                        Stream.concat(inSchema, loose).filter(wanted).toList(),
                        path -> Stream.of(path).filter(this::isTable));
    }

    /** Explains why the warehouse has no table, and what to do about it. The result is empty if it has one. */
    Optional<String> whyEmpty() {
        String start = "The warehouse " + root.location();
        if (root.storage().stat(TableProperties.PATH).isPresent()) {
            return Optional.of(start + " is itself a Hudi table. Set hudi.catalog.warehouse to the folder above it");
        }
        if (!root.storage().exists()) {
            return Optional.of(
                    start
                            + " does not exist. Correct hudi.catalog.warehouse, which for local:// is relative to local.location");
        }
        return schemas().stream()
                        .anyMatch(schema -> !tablePaths(schema, _ -> true).isEmpty())
                ? Optional.empty()
                : Optional.of(
                        start
                                + " holds no Hudi table. Set hudi.catalog.warehouse to the folder that has <schema>/<table>/.hoodie, or <table>/.hoodie, below it");
    }

    List<String> schemaFolders(String schema) {
        return folders("").stream()
                .filter(folder -> schemaOf(folder).equals(schema))
                .toList();
    }

    /** Returns the folder into which a schema's new tables and views go. */
    String folderForNew(String schema) {
        return schemaFolders(schema).stream()
                .filter(not(this::isTable))
                .findFirst()
                .or(() -> Optional.of(DEFAULT_SCHEMA).filter(schema::equals))
                .orElseThrow(() -> new SchemaNotFoundException(schema));
    }

    static String schemaOf(String folder) {
        String name = folder.toLowerCase(ENGLISH);
        return name.endsWith(HIVE_SUFFIX) ? name.substring(0, name.length() - HIVE_SUFFIX.length()) : name;
    }

    private List<String> folders(String parent) {
        return root.storage().listFolderNames(parent).stream()
                .filter(WarehouseFolders::isFolderName)
                .toList();
    }

    boolean isTable(String path) {
        return unlessDenied(
                () -> Stream.of("", ".backup")
                        .anyMatch(suffix -> root.storage()
                                .stat(path + "/" + TableProperties.PATH + suffix)
                                .isPresent()),
                false);
    }

    /** A folder that this user may not read must not hide the others. */
    static <T> T unlessDenied(Supplier<T> request, T otherwise) {
        try {
            return request.get();
        } catch (TrinoException e) {
            if (StorageErrors.isDenial(e)) {
                return otherwise;
            }
            throw e;
        }
    }

    /** Whether the name is that of a single, visible folder. A name must never be taken for a path. */
    static boolean isFolderName(String name) {
        return !name.isEmpty()
                && name.getBytes(UTF_8).length <= 255
                && !name.startsWith(".")
                && CharMatcher.anyOf("/\\").or(CharMatcher.javaIsoControl()).matchesNoneOf(name);
    }
}
