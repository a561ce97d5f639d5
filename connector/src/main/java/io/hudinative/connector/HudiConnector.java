/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.airlift.bootstrap.LifeCycleManager;
import io.hudinative.adapter.Engine;
import io.hudinative.connector.bucket.HudiNodePartitioningProvider;
import io.hudinative.connector.catalog.TableRegistration;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.function.RangeFunction;
import io.hudinative.connector.function.ReadTableFunction;
import io.hudinative.connector.procedure.TableProcedure;
import io.hudinative.connector.scan.HudiPageSourceProvider;
import io.hudinative.connector.scan.HudiSplitManager;
import io.hudinative.connector.table.NodeFacts;
import io.hudinative.connector.transaction.HudiTransactions;
import io.hudinative.connector.validate.ValidateFunction;
import io.hudinative.connector.write.HudiPageSinkProvider;
import io.hudinative.connector.write.HudiTableProperties;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSinkProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSourceProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitManager;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorTableFunction;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.transaction.IsolationLevel;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

public final class HudiConnector implements Connector {
    private final ClassLoader classLoader = getClass().getClassLoader();
    private final LifeCycleManager lifeCycle;
    private final HudiTransactions transactions;
    private final ConnectorSplitManager splitManager;
    private final ConnectorPageSourceProvider pageSourceProvider;
    private final List<PropertyMetadata<?>> sessionProperties;
    private final Set<Procedure> procedures;
    private final MetadataServices services;
    private final ConnectorPageSinkProvider pageSinkProvider;
    private final UnmatchedSettings unmatchedSettings;
    private final ValidateFunction validate;
    private final ReadTableFunction readTable;

    @Inject
    public HudiConnector(
            LifeCycleManager lifeCycle,
            HudiTransactions transactions,
            HudiSplitManager splitManager,
            HudiPageSourceProvider pageSourceProvider,
            HudiSessionProperties sessionProperties,
            NodeFacts nodeFacts,
            TableRegistration registration,
            ValidateFunction validate,
            ReadTableFunction readTable,
            UnmatchedSettings unmatchedSettings,
            HudiPageSinkProvider pageSinkProvider,
            MetadataServices services) {
        this.services = services;
        this.pageSinkProvider = new ClassLoaderSafeConnectorPageSinkProvider(pageSinkProvider, classLoader);
        this.unmatchedSettings = unmatchedSettings;
        this.readTable = readTable;
        this.validate = validate;

        this.lifeCycle = lifeCycle;
        this.transactions = transactions;
        this.splitManager = new ClassLoaderSafeConnectorSplitManager(splitManager, classLoader);
        this.pageSourceProvider = new ClassLoaderSafeConnectorPageSourceProvider(pageSourceProvider, classLoader);
        this.sessionProperties = sessionProperties.properties();
        this.procedures = ImmutableSet.<Procedure>builder()
                .add(nodeFacts.flushProcedure())
                .addAll(registration.procedures())
                .build();
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(
            IsolationLevel isolationLevel, boolean readOnly, boolean autoCommit) {
        // A transaction keeps the snapshot at which it first used a table. It pins each table at another moment, so it
        // can see one table before a write and another after a later one, which is not serializable.
        IsolationLevel.checkConnectorSupports(IsolationLevel.REPEATABLE_READ, isolationLevel);
        return transactions.begin();
    }

    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle transaction) {
        unmatchedSettings.checkOnce(session);
        return new ClassLoaderSafeConnectorMetadata(
                new ViewMetadata(services, transactions.tables(transaction)), classLoader);
    }

    @Override
    public void commit(ConnectorTransactionHandle transaction) {
        transactions.end(transaction);
    }

    @Override
    public void rollback(ConnectorTransactionHandle transaction) {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(classLoader)) {
            transactions.end(transaction);
        }
    }

    @Override
    public ConnectorSplitManager getSplitManager() {
        return splitManager;
    }

    @Override
    public ConnectorPageSourceProvider getPageSourceProvider() {
        return pageSourceProvider;
    }

    @Override
    public ConnectorNodePartitioningProvider getNodePartitioningProvider() {
        return new HudiNodePartitioningProvider();
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return sessionProperties;
    }

    @Override
    public List<PropertyMetadata<?>> getTableProperties() {
        return HudiTableProperties.OF_TABLES;
    }

    @Override
    public List<PropertyMetadata<?>> getMaterializedViewProperties() {
        return HudiTableProperties.OF_TABLES.stream()
                .filter(property -> HudiTableProperties.isOfViews(property.getName()))
                .toList();
    }

    @Override
    public List<PropertyMetadata<?>> getSchemaProperties() {
        return HudiTableProperties.OF_SCHEMAS;
    }

    @Override
    public ConnectorPageSinkProvider getPageSinkProvider() {
        return pageSinkProvider;
    }

    @Override
    public Set<TableProcedureMetadata> getTableProcedures() {
        return Set.copyOf(TableProcedure.ALL);
    }

    @Override
    public Set<ConnectorCapabilities> getCapabilities() {
        return Engine.capabilities();
    }

    @Override
    public Set<Procedure> getProcedures() {
        return procedures;
    }

    @Override
    public Set<ConnectorTableFunction> getTableFunctions() {
        return Stream.concat(RangeFunction.all(transactions).stream(), Stream.of(validate, readTable))
                .map(function -> new ClassLoaderSafeConnectorTableFunction(function, classLoader))
                .collect(toImmutableSet());
    }

    @Override
    public Optional<FunctionProvider> getFunctionProvider() {
        return Optional.of(validate);
    }

    @Override
    public void shutdown() {
        lifeCycle.stop();
    }
}
