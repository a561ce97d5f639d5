/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactJson;
import io.hudinative.format.fact.StoredBitmaps;
import io.hudinative.format.log.LogFile;
import io.hudinative.metadata.table.MergeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Stores a {@link ResolvedSlice} as a header of JSON, the bitmaps in their portable form, and the patches' sources. */
final class ResolvedSliceCodec<K> implements FactCodec<K, ResolvedSlice> {
    private static final List<EntryKind> KINDS = List.of(EntryKind.values());

    private record Header(
            List<LogFile> logs, List<ResolvedSlice.BlockId> blocks, boolean byPosition, MergeRules.Fill fill) {}

    @Override
    public void write(K key, ResolvedSlice slice, SliceOutput out) {
        Slice header = FactJson.write(new Header(slice.logs(), slice.blocks(), slice.byPosition(), slice.fill()));
        out.appendInt(header.length()).writeBytes(header);
        StoredBitmaps.write(slice.dead(), out);
        slice.live().forEach(records -> StoredBitmaps.write(records, out));
        Patches patches = slice.patches();
        for (int patch = 0; patch < patches.count(); patch++) {
            out.writeInt(patches.end(patch) - patches.start(patch));
            for (int source = patches.start(patch); source < patches.end(patch); source++) {
                out.appendInt(patches.block(source))
                        .appendInt(patches.record(source))
                        .writeByte(KINDS.indexOf(patches.kind(source)));
            }
        }
    }

    @Override
    public ResolvedSlice read(K key, SliceInput in) throws IOException {
        Header header = FactJson.read(in.readSlice(in.readInt()).getInput(), Header.class);
        RoaringBitmap dead = StoredBitmaps.read(in);
        List<RoaringBitmap> live = new ArrayList<>();
        while (live.size() < header.blocks().size()) {
            live.add(StoredBitmaps.read(in));
        }
        Patches patches = new Patches();
        while (in.isReadable()) {
            for (int sources = in.readInt(); sources > 0; sources--) {
                patches.addSource(in.readInt(), in.readInt(), KINDS.get(in.readByte()));
            }
            patches.endPatch();
        }
        return new ResolvedSlice(
                header.logs(), header.blocks(), dead, live, patches, header.byPosition(), header.fill());
    }
}
