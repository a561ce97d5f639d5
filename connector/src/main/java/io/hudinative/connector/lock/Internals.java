/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import io.trino.filesystem.TrinoOutputFile;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Reaches into the files of Trino's file systems, whose API has neither versions nor conditional overwrites. Their
 * clients carry the catalog's credentials, endpoint and security mapping. The plugin bundles these libraries, so the
 * private names do not change with the server's release.
 */
final class Internals {
    private Internals() {}

    static <T> T field(Object owner, String name, Class<T> type) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return type.cast(field.get(owner));
        } catch (ReflectiveOperationException e) {
            throw changed(owner, e);
        }
    }

    static <T> T call(Object owner, String name, Class<T> type) {
        try {
            Method method = owner.getClass().getDeclaredMethod(name);
            method.setAccessible(true);
            return type.cast(method.invoke(owner));
        } catch (ReflectiveOperationException e) {
            throw changed(owner, e);
        }
    }

    /** Builds another file of the same class, which must have one constructor. */
    static TrinoOutputFile rebuild(TrinoOutputFile file, Object... arguments) {
        try {
            Constructor<?> constructor = file.getClass().getDeclaredConstructors()[0];
            constructor.setAccessible(true);
            return (TrinoOutputFile) constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw changed(file, e);
        }
    }

    private static IllegalStateException changed(Object owner, ReflectiveOperationException cause) {
        return new IllegalStateException(
                "%s is not the class that this plugin was built with"
                        .formatted(owner.getClass().getName()),
                cause);
    }
}
