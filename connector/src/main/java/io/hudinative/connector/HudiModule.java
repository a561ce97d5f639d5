/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Binder;
import com.google.inject.multibindings.OptionalBinder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.hudinative.adapter.Decryption;
import io.hudinative.adapter.Engine;
import io.hudinative.adapter.FilterEvaluator;
import io.hudinative.connector.access.AccessPolicy;
import io.hudinative.connector.catalog.CatalogEditor;
import io.hudinative.connector.catalog.DirectoryCatalog;
import io.hudinative.connector.catalog.DirectoryEditor;
import io.hudinative.connector.catalog.HudiCatalog;
import io.hudinative.connector.catalog.MetastoreCatalog;
import io.hudinative.connector.catalog.MetastoreEditor;
import io.hudinative.connector.catalog.TableRegistration;
import io.hudinative.connector.config.AccessConfig;
import io.hudinative.connector.config.BundledConfig;
import io.hudinative.connector.config.CatalogConfig;
import io.hudinative.connector.config.FactsConfig;
import io.hudinative.connector.config.HudiConfig;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.config.RegionConfig;
import io.hudinative.connector.config.TrustConfig;
import io.hudinative.connector.config.WriteConfig;
import io.hudinative.connector.function.ReadTableFunction;
import io.hudinative.connector.lock.SharedLocks;
import io.hudinative.connector.region.Regions;
import io.hudinative.connector.scan.CoordinatorFacts;
import io.hudinative.connector.scan.HudiPageSourceProvider;
import io.hudinative.connector.scan.HudiSplitManager;
import io.hudinative.connector.scan.SummaryPlanning;
import io.hudinative.connector.scan.WorkerAffinity;
import io.hudinative.connector.settings.CentralConfiguration;
import io.hudinative.connector.table.BackgroundCheckQueue;
import io.hudinative.connector.table.CredentialScopes;
import io.hudinative.connector.table.HudiStats;
import io.hudinative.connector.table.HudiTracing;
import io.hudinative.connector.table.NodeFacts;
import io.hudinative.connector.table.NodeServices;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.transaction.HudiTransactions;
import io.hudinative.connector.validate.ValidateFunction;
import io.hudinative.connector.write.HudiPageSinkProvider;
import io.hudinative.connector.write.TableWriters;
import io.hudinative.format.storage.FileCacheKeys;
import io.hudinative.format.storage.LocalDisk;
import io.trino.filesystem.cache.CacheKeyProvider;
import io.trino.plugin.hive.HideDeltaLakeTables;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.weakref.jmx.guice.ExportBinder;

final class HudiModule extends AbstractConfigurationAwareModule {
    private final Map<String, String> catalogProperties;

    HudiModule(Map<String, String> catalogProperties) {
        this.catalogProperties = ImmutableMap.copyOf(catalogProperties);
    }

    @Override
    protected void setup(Binder binder) {
        configBinder(binder).bindConfig(HudiConfig.class);
        configBinder(binder).bindConfig(TrustConfig.class);
        configBinder(binder).bindConfig(WriteConfig.class);
        binder.bind(AccessPolicy.class).toInstance(AccessPolicy.of(buildConfigObject(AccessConfig.class)));
        configBinder(binder).bindConfig(FactsConfig.class);
        configBinder(binder).bindConfig(RegionConfig.class);
        configBinder(binder).bindConfig(BundledConfig.class);
        configBinder(binder).bindConfig(ParquetReaderConfig.class);

        OptionalBinder.newOptionalBinder(binder, CacheKeyProvider.class)
                .setBinding()
                .toInstance(new FileCacheKeys());
        binder.bind(LocalDisk.class).toInstance(localDisk());
        install(Decryption.module());
        binder.bind(CredentialScopes.class).toInstance(new CredentialScopes(catalogProperties));
        Stream.of(
                        HudiConnector.class,
                        HudiSessionProperties.class,
                        HudiTransactions.class,
                        HudiSplitManager.class,
                        CoordinatorFacts.class,
                        BackgroundCheckQueue.class,
                        SummaryPlanning.class,
                        WorkerAffinity.class,
                        FilterEvaluator.class,
                        ValidateFunction.class,
                        ReadTableFunction.class,
                        HudiPageSourceProvider.class,
                        NodeServices.class,
                        NodeFacts.class,
                        HudiStats.class,
                        HudiTracing.class,
                        TableRegistration.class,
                        CentralConfiguration.class,
                        UnmatchedSettings.class,
                        Regions.class,
                        MetadataServices.class,
                        SharedLocks.class,
                        TableWriters.class,
                        HudiPageSinkProvider.class,
                        TableOpener.class)
                .forEach(service -> binder.bind(service).in(SINGLETON));
        ExportBinder.newExporter(binder).export(HudiStats.class).withGeneratedName();

        switch (buildConfigObject(CatalogConfig.class).getType()) {
            case DIRECTORY -> {
                binder.bind(HudiCatalog.class).to(DirectoryCatalog.class).in(SINGLETON);
                binder.bind(CatalogEditor.class).to(DirectoryEditor.class).in(SINGLETON);
            }
            case METASTORE -> {
                install(Engine.metastoreModule());
                binder.bind(boolean.class)
                        .annotatedWith(HideDeltaLakeTables.class)
                        .toInstance(false);
                binder.bind(HudiCatalog.class).to(MetastoreCatalog.class).in(SINGLETON);
                binder.bind(CatalogEditor.class).to(MetastoreEditor.class).in(SINGLETON);
            }
        }
    }

    /** The properties are read directly, because Trino binds them only where the local file system is enabled. */
    private LocalDisk localDisk() {
        Path root = Path.of(catalogProperties
                .getOrDefault("local.location", System.getProperty("java.io.tmpdir"))
                .strip());
        boolean enabled = Stream.of("fs.local.enabled", "fs.native-local.enabled")
                .anyMatch(key -> Boolean.parseBoolean(
                        catalogProperties.getOrDefault(key, "").strip()));
        // Otherwise Hadoop serves file:///, from the root of the disk.
        return new LocalDisk(Optional.of(root), Optional.of(enabled ? root : Path.of("/")));
    }
}
