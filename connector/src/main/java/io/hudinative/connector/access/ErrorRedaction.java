/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.access;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.hudinative.format.HudiErrorCode.HUDI_PAYLOAD_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import io.airlift.log.Logger;
import io.hudinative.format.HudiErrorCode;
import io.trino.spi.ErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps a table's values out of the errors of a scan. A data file's path spells its partition's values, and a decoder's
 * message may quote what it read. The user gets the error's code and the file's name, and the node's log gets the rest.
 *
 * @param enabled whether the server has access control
 */
public record ErrorRedaction(boolean enabled, String queryId, SchemaTableName table) {
    private static final Logger log = Logger.get(ErrorRedaction.class);

    private static final String DATA_FILE = "([^/\\s]+\\.parquet|\\.[^/\\s]+\\.log\\.\\d+[\\w-]*)(?![^\\s]*/)";
    private static final Pattern FILE_NAME = Pattern.compile("(?<![^/\\s])" + DATA_FILE);
    private static final Pattern FILE_IN_A_FOLDER = Pattern.compile("/" + DATA_FILE);
    private static final Pattern QUOTED = Pattern.compile("'.*'", Pattern.DOTALL);
    private static final Set<ErrorCode> QUOTING_ERRORS =
            Set.of(CONSTRAINT_VIOLATION.toErrorCode(), INVALID_ARGUMENTS.toErrorCode());
    // These errors may name a folder alone, or pass on a message of a library or of a payload class.
    private static final Map<HudiErrorCode, String> SUMMARIES = ImmutableMap.of(
            HUDI_BAD_DATA, "A file is damaged",
            HUDI_MISSING_FILE, "A file is missing",
            HUDI_FILESYSTEM_ERROR, "Storage failed or refused a request",
            HUDI_REGION_UNAVAILABLE, "No region could serve a file",
            HUDI_WRITE_FAILED, "Storage failed or refused a write",
            HUDI_PAYLOAD_ERROR, "The payload class failed");

    public <T> T guard(Supplier<T> work) {
        try {
            return work.get();
        } catch (TrinoException e) {
            throw enabled ? redact(e) : e;
        }
    }

    /** Guards an UPDATE or MERGE, whose errors can also quote a stored key or partition that the user may not read. */
    public <T> T guardChange(Supplier<T> work) {
        try {
            return guard(work);
        } catch (TrinoException e) {
            Matcher value = QUOTED.matcher(e.getMessage());
            if (!enabled || !QUOTING_ERRORS.contains(e.getErrorCode()) || !value.find()) {
                throw e;
            }
            log.warn(e, "Query %s failed", queryId);
            throw new TrinoException(
                    e::getErrorCode,
                    "%s. Access rules may hide the value, so it is in the server's log under query %s"
                            .formatted(value.replaceFirst("'...'"), queryId));
        }
    }

    private TrinoException redact(TrinoException failure) {
        String messages = Throwables.getCausalChain(failure).stream()
                .map(Throwable::getMessage)
                .collect(joining("\n"));
        Optional<String> summary = SUMMARIES.keySet().stream()
                .filter(code -> code.matches(failure))
                .findFirst()
                .map(SUMMARIES::get);
        if (summary.isEmpty() && !FILE_IN_A_FOLDER.matcher(messages).find()) {
            return failure;
        }
        log.warn(failure, "Query %s failed", queryId);
        Optional<String> file = FILE_NAME
                .matcher(messages)
                .results()
                .map(match -> match.group(1))
                .findFirst();
        return new TrinoException(
                failure::getErrorCode,
                "%s in Hudi table %s%s. The full message can show values that access rules hide, so it is in the server's log under query %s"
                        .formatted(
                                summary.orElse("A file cannot be used"),
                                table,
                                file.map(name -> ": " + name).orElse(""),
                                queryId));
    }
}
