/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.fact;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.hudinative.format.fact.FactJson;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The claim that a row's key columns spell its record key, so that a filter on those columns can be turned into record
 * keys. Hudi spells the key once, when it inserts a row, and a later {@code MERGE INTO} can change the columns alone.
 * An instance is for one thread.
 */
public final class KeyClaim implements Claim {
    private final RecordKeys keys;
    private final String id;
    private final List<ColumnReference> columns;
    private final boolean plain;
    private final boolean loneText;
    // A file's keys mostly come from one writer, so the zone that fitted the last row is tried first.
    private ZoneRules writerZone = ZoneOffset.UTC.getRules();

    public KeyClaim(TableDefinition table) {
        this.keys = table.keys();
        this.id = "key " + FactJson.fingerprint(keys);
        this.columns = ImmutableList.<ColumnReference>builder()
                .addAll(keys.fields())
                .add(table.column(MetaColumns.RECORD_KEY))
                .build();
        this.plain = keys.plain();
        this.loneText =
                keys.fields().size() == 1 && keys.fields().getFirst().type().kind() == HudiType.Kind.STRING;
    }

    @Override
    public String id() {
        return id;
    }

    /** The key columns, and then {@code _hoodie_record_key}. */
    @Override
    public List<ColumnReference> columns() {
        return columns;
    }

    /** A lone text key is mostly stored twice over, so the two columns' compressed bytes are the same. */
    @Override
    public boolean isEvident(DataFiles files, FileSlice file) {
        return loneText && file.base().isPresent() && files.storesAlike(file, columns.getFirst(), columns.getLast());
    }

    @Override
    public boolean holds(Page rows, int position) {
        int fields = keys.fields().size();
        if (rows.getBlock(fields).isNull(position)) {
            return false;
        }
        Slice key = VARCHAR.getSlice(rows.getBlock(fields), position);
        if (loneText
                && !rows.getBlock(0).isNull(position)
                && key.equals(VARCHAR.getSlice(rows.getBlock(0), position))) {
            return true;
        }
        String text = key.toStringUtf8();
        if (plain) {
            return keys.encodings(RecordKeys.plainTexts(keys.fields(), rows, position))
                    .contains(text);
        }
        List<Block> values = IntStream.range(0, fields)
                .mapToObj(field -> rows.getBlock(field).getRegion(position, 1))
                .toList();
        Optional<ZoneRules> zone = keys.zoneThatSpells(values, text, writerZone);
        writerZone = zone.orElse(writerZone);
        return zone.isPresent();
    }
}
