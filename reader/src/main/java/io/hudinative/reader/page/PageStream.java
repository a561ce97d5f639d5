/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.page;

import io.hudinative.format.Cancellation;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import jakarta.annotation.Nullable;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A stream of pages that must be closed. A page may load its columns lazily, and can do so only until the next page is
 * requested.
 */
public interface PageStream extends AutoCloseable {
    PageStream EMPTY = () -> null;

    /** Returns the next page, or null at the end. */
    @Nullable
    SourcePage next();

    @Override
    default void close() {}

    static PageStream of(Iterator<Page> pages) {
        return () -> pages.hasNext() ? SourcePage.create(pages.next()) : null;
    }

    static PageStream of(Page page) {
        return of(List.of(page).iterator());
    }

    /** Opens the stream when its first page is asked for. */
    static PageStream lazy(Supplier<PageStream> opener) {
        return concat(List.of(opener));
    }

    /** Opens each stream when the one before it ends. */
    static PageStream concat(List<Supplier<PageStream>> parts) {
        return concat(parts.iterator());
    }

    static PageStream concat(Iterator<Supplier<PageStream>> rest) {
        return new PageStream() {
            private PageStream current = EMPTY;

            @Override
            public SourcePage next() {
                SourcePage page = current.next();
                while (page == null && rest.hasNext()) {
                    close();
                    current = rest.next().get();
                    page = current.next();
                }
                return page;
            }

            @Override
            public void close() {
                PageStream open = current;
                current = EMPTY;
                open.close();
            }
        };
    }

    default PageStream map(UnaryOperator<SourcePage> mapper) {
        return of(() -> Optional.ofNullable(next()).map(mapper).orElse(null), this::close);
    }

    default PageStream nonEmpty() {
        return of(
                () -> {
                    SourcePage page = next();
                    while (page != null && page.getPositionCount() == 0) {
                        page = next();
                    }
                    return page;
                },
                this::close);
    }

    /**
     * Rearranges the columns, and adds constant ones.
     *
     * @param channels for each output column that is not constant, its channel in this stream
     * @param constants for each output column, its value if it is constant
     */
    default PageStream withConstants(int[] channels, List<Optional<Block>> constants) {
        return map(page -> new LazyPage(
                page.getPositionCount(),
                channels.length,
                channel -> constants
                        .get(channel)
                        .map(value -> RunLengthEncodedBlock.create(value, page.getPositionCount()))
                        .orElseGet(() -> page.getBlock(channels[channel]))));
    }

    /** Returns a stream that runs the action after it is closed, even if closing fails. */
    default PageStream onClose(Runnable action) {
        return of(this::next, () -> {
            try {
                close();
            } finally {
                action.run();
            }
        });
    }

    static PageStream of(Supplier<SourcePage> pages, Runnable closer) {
        return new PageStream() {
            @Override
            public SourcePage next() {
                return pages.get();
            }

            @Override
            public void close() {
                closer.run();
            }
        };
    }

    /** Passes each remaining page to the action, and closes the stream. A cancelled query stops between pages. */
    default void forEach(Consumer<SourcePage> action) {
        try (PageStream stream = this) {
            for (SourcePage page = stream.next(); page != null; page = stream.next()) {
                Cancellation.check();
                action.accept(page);
            }
        }
    }

    /** Reads all that is left into one page, and closes the stream. */
    default Page collect(List<Type> types) {
        return collect(types, _ -> true).orElseThrow();
    }

    /**
     * Reads all remaining rows into one page and closes the stream, or returns empty if they do not fit.
     *
     * @param fits is called with the bytes collected so far after each page that is copied
     */
    default Optional<Page> collect(List<Type> types, LongPredicate fits) {
        try (PageStream stream = this) {
            Iterator<Page> pages = Stream.generate(stream::next)
                    .takeWhile(Objects::nonNull)
                    .map(SourcePage::getPage)
                    .iterator();
            PageBuilder all = new PageBuilder(types);
            while (pages.hasNext()) {
                Page page = pages.next();
                if (all.isEmpty() && !pages.hasNext()) {
                    return Optional.of(page);
                }
                all.declarePositions(page.getPositionCount());
                for (int channel = 0; channel < types.size(); channel++) {
                    Blocks.appendAll(page.getBlock(channel), all.getBlockBuilder(channel));
                }
                if (!fits.test(all.getRetainedSizeInBytes())) {
                    return Optional.empty();
                }
            }
            return Optional.of(all.build());
        }
    }
}
