/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.Architectures;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TestPackages {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
            .importPackages("io.hudinative");

    @Test
    void noPackagesFormACycle() {
        SlicesRuleDefinition.slices()
                .matching("io.hudinative.(**)")
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    /** These are the arrows of docs/architecture.md. The three modules in the middle do not know each other. */
    @Test
    void modulesUseOnlyThoseThatTheirArrowsPointTo() {
        Architectures.layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("connector")
                .definedBy("io.hudinative.connector..")
                .layer("services")
                .definedBy("io.hudinative.services..")
                .layer("writer")
                .definedBy("io.hudinative.writer..")
                .layer("commit")
                .definedBy("io.hudinative.commit..")
                .layer("split-manager")
                .definedBy("io.hudinative.split..")
                .layer("reader")
                .definedBy("io.hudinative.reader..")
                .layer("regions")
                .definedBy("io.hudinative.region..")
                .layer("metadata-client")
                .definedBy("io.hudinative.metadata..")
                .layer("format")
                .definedBy("io.hudinative.format..")
                .whereLayer("services")
                .mayOnlyAccessLayers("writer", "commit", "reader", "metadata-client", "format")
                .whereLayer("writer")
                .mayOnlyAccessLayers("commit", "reader", "metadata-client", "format")
                .whereLayer("commit")
                .mayOnlyAccessLayers("metadata-client", "format")
                .whereLayer("split-manager")
                .mayOnlyAccessLayers("metadata-client", "format")
                .whereLayer("reader")
                .mayOnlyAccessLayers("metadata-client", "format")
                .whereLayer("regions")
                .mayOnlyAccessLayers("metadata-client", "format")
                .whereLayer("metadata-client")
                .mayOnlyAccessLayers("format")
                .whereLayer("format")
                .mayNotAccessAnyLayer()
                .check(PRODUCT);
    }

    @Test
    void metadataFloorsUseOnlyThoseBelow() {
        List<String> above = new ArrayList<>();
        for (List<String> floor : List.of(
                List.of("snapshot", "history", "summary", "fact"),
                List.of("index", "slice"),
                List.of("table", "partition", "properties", "schema", "timeline"))) {
            ArchRuleDefinition.noClasses()
                    .that()
                    .resideInAnyPackage(packages(floor))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(above))
                    .check(PRODUCT);
            above.addAll(floor);
        }
    }

    private static String[] packages(List<String> names) {
        return names.stream().map(name -> "io.hudinative.metadata." + name).toArray(String[]::new);
    }
}
