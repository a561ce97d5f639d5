/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.summary;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;

import io.airlift.slice.Slices;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.RealType;
import io.trino.spi.type.Type;
import java.math.BigInteger;
import java.util.function.Supplier;

/** The running result of one aggregate in one group. */
sealed interface Total {
    /** Takes in some rows' values of the aggregate's argument. */
    void addValues(Block values, int from, int to);

    /** Takes in what {@link #write} gave for other rows. */
    void merge(Block results, int position);

    void write(BlockBuilder out);

    static Supplier<Total> factory(Aggregate aggregate) {
        return switch (aggregate.kind()) {
            case COUNT -> Count::new;
            case MIN, MAX -> {
                ValueOrder order = aggregate.order();
                yield () -> new Extreme(order);
            }
            case TOTAL -> {
                HudiType type = aggregate.argument().orElseThrow().type();
                Type values = TrinoTypes.of(type);
                yield type.kind().floating() ? () -> new FloatingSum(values) : () -> new ExactSum(values);
            }
            case SUM, AVG -> throw new IllegalArgumentException(aggregate + " is put together from its parts");
        };
    }

    final class Count implements Total {
        private long count;

        void add(long rows) {
            count += rows;
        }

        @Override
        public void addValues(Block values, int from, int to) {
            count += to - from;
            if (values.mayHaveNull()) {
                for (int position = from; position < to; position++) {
                    count -= values.isNull(position) ? 1 : 0;
                }
            }
        }

        @Override
        public void merge(Block results, int position) {
            count += BIGINT.getLong(results, position);
        }

        @Override
        public void write(BlockBuilder out) {
            BIGINT.writeLong(out, count);
        }
    }

    final class Extreme implements Total {
        // The best value comes first in this order.
        private final ValueOrder order;
        private Block best;

        Extreme(ValueOrder order) {
            this.order = order;
        }

        boolean improvedBy(Block values, int position) {
            return !values.isNull(position) && (best == null || order.compare(values, position, best, 0) < 0);
        }

        @Override
        public void addValues(Block values, int from, int to) {
            int first = from;
            for (int position = from + 1; position < to; position++) {
                first = order.compare(values, position, values, first) < 0 ? position : first;
            }
            merge(values, first);
        }

        @Override
        public void merge(Block results, int position) {
            if (improvedBy(results, position)) {
                best = results.getSingleValueBlock(position);
            }
        }

        @Override
        public void write(BlockBuilder out) {
            if (best == null) {
                out.appendNull();
            } else {
                out.append(best.getUnderlyingValueBlock(), 0);
            }
        }
    }

    /** Adds in double precision, as the engine does for {@code real} too. */
    final class FloatingSum implements Total {
        private final boolean real;
        private double sum;
        private boolean any;

        FloatingSum(Type type) {
            this.real = type.equals(RealType.REAL);
        }

        @Override
        public void addValues(Block values, int from, int to) {
            for (int position = from; position < to; position++) {
                if (!values.isNull(position)) {
                    sum += real
                            ? RealType.REAL.getFloat(values, position)
                            : DoubleType.DOUBLE.getDouble(values, position);
                    any = true;
                }
            }
        }

        @Override
        public void merge(Block results, int position) {
            if (!results.isNull(position)) {
                sum += DoubleType.DOUBLE.getDouble(results, position);
                any = true;
            }
        }

        @Override
        public void write(BlockBuilder out) {
            if (any) {
                DoubleType.DOUBLE.writeDouble(out, sum);
            } else {
                out.appendNull();
            }
        }
    }

    /** Adds integers, or decimals without their scale. Its result is the bytes of a {@link BigInteger}. */
    final class ExactSum implements Total {
        private final Type type;
        private BigInteger sum;

        ExactSum(Type type) {
            this.type = type;
        }

        static BigInteger read(Block results, int position) {
            return new BigInteger(VARBINARY.getSlice(results, position).getBytes());
        }

        /** Each value is cut into limbs of 32 bits. The sum of one limb over a page cannot overflow a long. */
        @Override
        public void addValues(Block values, int from, int to) {
            long[] limbs = new long[4];
            boolean wide = type.getJavaType() == Int128.class;
            boolean any = false;
            for (int position = from; position < to; position++) {
                if (values.isNull(position)) {
                    continue;
                }
                any = true;
                if (wide) {
                    Int128 value = (Int128) type.getObject(values, position);
                    limbs[0] += value.getLow() & 0xFFFF_FFFFL;
                    limbs[1] += value.getLow() >>> Integer.SIZE;
                    limbs[2] += value.getHigh() & 0xFFFF_FFFFL;
                    limbs[3] += value.getHigh() >> Integer.SIZE;
                } else {
                    long value = type.getLong(values, position);
                    limbs[0] += value & 0xFFFF_FFFFL;
                    limbs[1] += value >> Integer.SIZE;
                }
            }
            for (int limb = 0; any && limb < limbs.length; limb++) {
                add(BigInteger.valueOf(limbs[limb]).shiftLeft(limb * Integer.SIZE));
            }
        }

        @Override
        public void merge(Block results, int position) {
            if (!results.isNull(position)) {
                add(read(results, position));
            }
        }

        private void add(BigInteger value) {
            sum = sum == null ? value : sum.add(value);
        }

        @Override
        public void write(BlockBuilder out) {
            if (sum == null) {
                out.appendNull();
            } else {
                VARBINARY.writeSlice(out, Slices.wrappedBuffer(sum.toByteArray()));
            }
        }
    }
}
