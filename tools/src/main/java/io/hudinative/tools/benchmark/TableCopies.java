/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.Folders;
import java.io.IOException;

/** Copies of a Hudi table, one at a time. Each has a new name, so that no cache knows its files. */
final class TableCopies {
    private final Workshop workshop;
    private final String original;
    private int number;

    TableCopies(Workshop workshop, String original) {
        this.workshop = workshop;
        this.original = original;
    }

    void next() throws IOException {
        Folders.deleteIfExists(workshop.hudiFolder(current()));
        number++;
        Folders.copy(workshop.hudiFolder(original), workshop.hudiFolder(current()));
    }

    String current() {
        return original + "_copy_" + number;
    }
}
