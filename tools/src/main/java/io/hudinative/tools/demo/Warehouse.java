/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Folders;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.project.TemporaryFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A local folder of tables, laid out as the directory catalog expects. */
record Warehouse(Path folder, List<Table> tables) {
    record Table(String schema, String name) {}

    /** Returns a copy of the sample lake, which goes when this JVM exits. */
    static Warehouse copyOfSampleLake() throws IOException {
        Path copy = TemporaryFolder.create("hudi-demo-");
        Folders.copy(Project.SAMPLE_LAKE, copy);
        return open(copy.toString(), true);
    }

    /** @param writable whether tables can be created in it, so that it need not have one yet */
    static Warehouse open(String location, boolean writable) throws IOException {
        if (location.contains("://")) {
            throw new CommandFailure(
                    "--warehouse takes a local folder, not %s: etc/examples has catalogs for object storage"
                            .formatted(location));
        }
        Path folder = Path.of(location).toAbsolutePath().normalize();
        if (!Files.isDirectory(folder)) {
            throw new CommandFailure("there is no folder " + folder);
        }
        if (!Files.isReadable(folder)) {
            throw new CommandFailure("no permission to read " + folder);
        }
        if (writable && !Files.isWritable(folder)) {
            throw new CommandFailure("no permission to write to " + folder);
        }
        if (isTable(folder)) {
            throw new CommandFailure(
                    "%s is a table: --warehouse takes the folder two levels above its tables".formatted(folder));
        }
        List<Table> tables = new ArrayList<>();
        for (Path schema : subfolders(folder)) {
            subfolders(schema).stream()
                    .filter(Warehouse::isTable)
                    .forEach(table -> tables.add(new Table(sqlName(schema), sqlName(table))));
        }
        boolean looksLikeSchema = subfolders(folder).stream().anyMatch(Warehouse::isTable);
        if (tables.isEmpty() && (looksLikeSchema || !writable)) {
            String advice = looksLikeSchema
                    ? "it looks like a schema, so pass its parent"
                    : "expected <schema>/<table>/.hoodie below it";
            throw new CommandFailure("no Hudi tables in %s: %s".formatted(folder, advice));
        }
        return new Warehouse(folder, List.copyOf(tables));
    }

    Optional<String> onlySchema() {
        List<String> schemas = tables.stream().map(Table::schema).distinct().toList();
        return schemas.size() == 1 ? Optional.of(schemas.getFirst()) : Optional.empty();
    }

    private static boolean isTable(Path folder) {
        return Files.isDirectory(folder.resolve(".hoodie"));
    }

    private static String sqlName(Path folder) {
        return folder.getFileName().toString().toLowerCase(Locale.ROOT);
    }

    private static List<Path> subfolders(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.filter(Files::isDirectory)
                    .filter(Files::isReadable)
                    .sorted()
                    .toList();
        }
    }
}
