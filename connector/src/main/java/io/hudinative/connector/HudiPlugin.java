/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorFactory;
import java.util.List;

public final class HudiPlugin implements Plugin {
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories() {
        return List.of(new HudiConnectorFactory());
    }
}
