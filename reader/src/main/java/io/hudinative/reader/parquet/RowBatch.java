/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import io.hudinative.reader.page.PageStream;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** Some rows of a file, with their row numbers in it. */
public record RowBatch(SourcePage page, IntUnaryOperator rowNumbers) {
    /** Batches in row order, under the rules of a {@link PageStream}. */
    public interface Stream extends AutoCloseable {
        @Nullable
        RowBatch nextBatch();

        @Override
        void close();

        /** The same rows, with other columns. */
        default Stream map(Function<RowBatch, SourcePage> columns) {
            Stream source = this;
            return new Stream() {
                @Override
                public RowBatch nextBatch() {
                    RowBatch batch = source.nextBatch();
                    return batch == null ? null : new RowBatch(columns.apply(batch), batch.rowNumbers());
                }

                @Override
                public void close() {
                    source.close();
                }
            };
        }

        default PageStream pages() {
            return PageStream.of(
                    () -> {
                        RowBatch batch = nextBatch();
                        return batch == null ? null : batch.page();
                    },
                    this::close);
        }
    }

    /** Pages that hold every row. */
    public static Stream numbered(PageStream pages) {
        return new Stream() {
            private int rows;

            @Override
            public RowBatch nextBatch() {
                SourcePage page = pages.next();
                int first = rows;
                rows += page == null ? 0 : page.getPositionCount();
                return page == null ? null : new RowBatch(page, position -> first + position);
            }

            @Override
            public void close() {
                pages.close();
            }
        };
    }

    public int row(int position) {
        return rowNumbers.applyAsInt(position);
    }
}
