/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.payload;

import static io.hudinative.format.HudiErrorCode.HUDI_PAYLOAD_ERROR;

import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import jakarta.annotation.Nullable;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;

/**
 * A user's implementation of Hudi's {@code HoodieRecordPayload}, which decides how two versions of a row combine. It is
 * called by reflection, because Hudi's classes exist only in the payload's own class loader.
 */
public final class PayloadClass {
    private final String name;
    private final ClassLoader loader;
    private final Constructor<?> constructor;
    private final Method combine;
    private final Method insert;
    private final Method isPresent;
    private final Method get;

    public sealed interface Result {
        record Merged(GenericRecord record) implements Result {}

        record Deleted() implements Result {}

        /** The payload returned Hudi's marker for "leave the row as it is". */
        record Ignored() implements Result {}
    }

    PayloadClass(Class<?> type) throws ReflectiveOperationException {
        this.name = type.getName();
        this.loader = type.getClassLoader();
        this.constructor = type.getConstructor(GenericRecord.class, Comparable.class);
        this.combine = type.getMethod("combineAndGetUpdateValue", IndexedRecord.class, Schema.class, Properties.class);
        this.insert = type.getMethod("getInsertValue", Schema.class, Properties.class);
        this.isPresent = combine.getReturnType().getMethod("isPresent");
        this.get = combine.getReturnType().getMethod("get");
    }

    /**
     * Asks the payload class to combine two versions.
     *
     * @param newer the newer record, or null for an entry of a delete block
     */
    public Result combine(
            GenericRecord older,
            @Nullable GenericRecord newer,
            Comparable<?> ordering,
            Schema schema,
            Properties properties) {
        return call(() -> combine.invoke(constructor.newInstance(newer, ordering), older, schema, properties));
    }

    /** Asks the payload class what becomes of a record that has no base row. */
    public Result insert(GenericRecord record, Comparable<?> ordering, Schema schema, Properties properties) {
        return call(() -> insert.invoke(constructor.newInstance(record, ordering), schema, properties));
    }

    /** A reflective call that returns Hudi's own {@code Option} of a record. */
    private interface Call {
        Object run() throws ReflectiveOperationException;
    }

    private Result call(Call call) {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(loader)) {
            Object option = call.run();
            if (!(boolean) isPresent.invoke(option)) {
                return new Result.Deleted();
            }
            GenericRecord record = (GenericRecord) get.invoke(option);
            return record.getClass().getSimpleName().equals("EmptyRecord")
                    ? new Result.Ignored()
                    : new Result.Merged(record);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw failure(e instanceof InvocationTargetException ? e.getCause() : e);
        }
    }

    /** Combines the values of the ordering fields into the single value that Hudi passes to a payload class. */
    public Comparable<?> orderingValue(List<Comparable<?>> values) {
        if (values.size() <= 1) {
            return values.isEmpty() ? 0 : values.getFirst();
        }
        try {
            Method create = loader.loadClass("org.apache.hudi.common.util.OrderingValues")
                    .getMethod("create", Comparable[].class);
            return (Comparable<?>) create.invoke(null, new Object[] {values.toArray(Comparable<?>[]::new)});
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
    }

    public TrinoException failure(Throwable cause) {
        return new TrinoException(HUDI_PAYLOAD_ERROR, "The payload class %s failed: %s".formatted(name, cause), cause);
    }
}
