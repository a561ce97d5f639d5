/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.client;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.hudinative.product.server.SampleLakeServer;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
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
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the statements of docs/tutorial.md in one session, and compares their results with those on the page. */
@ExtendWith(SampleLakeServer.class)
final class TestTutorial {
    /** A step is a block of SQL, followed by a block that shows the result of its last statement. */
    private static final Pattern STEP = Pattern.compile("```sql\\R([^`]*)```\\s*```text\\R([^`]*)```");

    @Test
    void eachStepGivesTheResultThatThePageShows(TrinoServer server) throws IOException, SQLException {
        String page = Files.readString(Project.ROOT.resolve("docs/tutorial.md"));
        List<MatchResult> steps = STEP.matcher(page).results().toList();
        assertThat(steps)
                .as("every block of SQL is followed by its result")
                .isNotEmpty()
                .hasSameSizeAs(page.lines().filter("```sql"::equals).toList());

        SoftAssertions softly = new SoftAssertions();
        try (Connection connection = server.connect("hudi");
                Statement statement = connection.createStatement()) {
            connection.setSchema("rides");
            for (MatchResult step : steps) {
                for (String sql :
                        Splitter.on(';').trimResults().omitEmptyStrings().split(step.group(1))) {
                    statement.execute(sql);
                }
                softly.assertThat(cellsOf(statement.getResultSet()))
                        .as("%s", step.group(1))
                        .containsExactlyElementsOf(cellsOf(step.group(2)));
            }
        }
        softly.assertAll();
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
