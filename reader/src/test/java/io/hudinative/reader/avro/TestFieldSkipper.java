/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;

final class TestFieldSkipper {
    private static final Schema SCHEMA = new Schema.Parser().parse("""
            {"type": "record", "name": "r", "fields": [
              {"name": "a", "type": ["null", "string"]}, {"name": "b", "type": ["long", "null"]}, {"name": "c", "type": "bytes"},
              {"name": "d", "type": "long"}, {"name": "e", "type": ["null", "double"]}, {"name": "f", "type": ["int", "string"]},
              {"name": "g", "type": ["null", {"type": "array", "items": "int"}]}, {"name": "h", "type": "boolean"},
              {"name": "i", "type": {"type": "fixed", "name": "five", "size": 5}}, {"name": "j", "type": ["null", "float", "int"]}]}""");

    private final FieldSkipper skipper = new FieldSkipper(SCHEMA.getFields());

    @Test
    void endsWhereAvrosWriterDid() throws IOException {
        Random random = new Random(1);
        for (Object value : new RandomData(SCHEMA, 2000, 1L)) {
            GenericRecord record = (GenericRecord) value;
            record.put("c", ByteBuffer.allocate(random.nextInt(1 << random.nextInt(16))));
            record.put("d", random.nextLong() >> random.nextInt(64));
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            new GenericDatumWriter<GenericRecord>(SCHEMA)
                    .write(record, EncoderFactory.get().directBinaryEncoder(out, null));
            byte[] bytes = Arrays.copyOf(out.toByteArray(), out.size() + random.nextInt(20));

            RecordBatch whole = new RecordBatch();
            whole.tryAdd(new ByteCursor(bytes, 0, out.size()));
            skipper.skip(whole);
            assertThat(whole.rest(0).remaining()).isZero();

            RecordBatch cut = new RecordBatch();
            cut.tryAdd(new ByteCursor(bytes, 0, random.nextInt(out.size())));
            assertThatThrownBy(() -> skipper.skip(cut)).isInstanceOf(MalformedException.class);
        }
    }
}
