/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Runs the statements of docs/tutorial.md, and compares their results with those on the page. */
final class TestTutorial {
    /** A step is a block of SQL, followed by a block that shows the result of its last statement. */
    private static final Pattern STEP = Pattern.compile("```sql\\R([^`]*)```\\s*```text\\R([^`]*)```");

    /** The page's commands start the demo, start it again with regions, and take the primary away. */
    private static final Pattern COMMAND = Pattern.compile("```sh\\R[^`]*```");

    @Test
    void eachStepGivesTheResultThatThePageShows() throws IOException, InterruptedException, SQLException {
        String page = Files.readString(Project.ROOT.resolve("docs/tutorial.md"));
        List<String> parts = Splitter.on(COMMAND).splitToList(page);
        assertThat(parts).as("the text around the three commands").hasSize(4);

        // A primary is a whole copy of the sample lake.
        Path lake = LaggingReplica.create().folder().resolve("east");
        LaggingReplica regions = LaggingReplica.create();
        SoftAssertions softly = new SoftAssertions();
        try (TrinoServer server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withCatalog("hudi", PropertiesFile.directoryCatalog(lake).with("hudi.writes.enabled", "true"))
                .withCatalog("regions", regions.catalog().with("hudi.writes.enabled", "true"))
                .start()) {
            run(server, "hudi", parts.get(1), softly);
            run(server, "regions", parts.get(2), softly);
            Files.move(regions.folder().resolve("east"), regions.folder().resolve("lost"));
            run(server, "regions", parts.get(3), softly);
        }
        softly.assertAll();
    }

    /** Runs the steps of a part of the page in one session. */
    private static void run(TrinoServer server, String catalog, String text, SoftAssertions softly)
            throws SQLException {
        List<MatchResult> steps = STEP.matcher(text).results().toList();
        assertThat(steps)
                .as("every block of SQL is followed by its result")
                .isNotEmpty()
                .hasSameSizeAs(text.lines().filter("```sql"::equals).toList());

        try (Connection connection = server.connect(catalog);
                Statement statement = connection.createStatement()) {
            connection.setSchema("rides");
            for (MatchResult step : steps) {
                List<List<String>> cells = List.of();
                for (String sql :
                        Splitter.on(';').trimResults().omitEmptyStrings().split(step.group(1))) {
                    // Each result is read to its end, or the next statement could cancel this one.
                    cells = statement.execute(sql) ? cellsOf(statement.getResultSet()) : List.of();
                }
                softly.assertThat(cells).as("%s", step.group(1)).containsExactlyElementsOf(cellsOf(step.group(2)));
            }
        }
    }

    /** Returns the header and the rows of a table as Trino's CLI prints it. */
    private static List<List<String>> cellsOf(String table) {
        return table.lines()
                .filter(line -> !line.matches("[-+]+"))
                .map(Splitter.on('|').trimResults()::splitToList)
                .toList();
    }

    /** Returns the header and the rows of a result, with each value spelled as the CLI spells it. */
    private static List<List<String>> cellsOf(ResultSet result) throws SQLException {
        List<String> header = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            header.add(result.getMetaData().getColumnLabel(column));
        }
        List<List<String>> table = new ArrayList<>(List.of(header));
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int column = 1; column <= header.size(); column++) {
                row.add(requireNonNullElse(result.getString(column), "NULL"));
            }
            table.add(row);
        }
        return table;
    }
}
