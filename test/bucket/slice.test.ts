import { constants, deflateRawSync, gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../src/base/bytes.js';
import { addonInflater, nodeInflater } from '../../src/bucket/common/inflate.js';
import { GzipSlice } from '../../src/bucket/v1/slice.js';
import { writeSlice } from '../../src/bucket/v1/slice-writer.js';
import { EventBatch, eventText, streamOf } from '../../src/event/events.js';
import { asText, logLines } from '../support/scratch.js';

function sliceOf(lines, sourceOf = () => 'app.log') {
  const batch = new EventBatch();
  for (const [i, line] of lines.entries()) {
    const bytes = Buffer.from(line);
    batch.add(bytes, 0, bytes.length, { sourceId: 'id', source: sourceOf(i), host: 'web1', sourcetype: 'text' });
    batch.times[i] = 1.7e15 + i * i;
  }
  const journal = new ByteWriter();
  writeSlice(journal, batch.seal(), 0, lines.length);
  return journal.view();
}

test('a table too large for one gzip member reads back, and gunzip still gives the events', () => {
  const lines = logLines('app', 0, 1000);
  const source = (i) => `${'folder/'.repeat(20)}${i}.log`;
  const bytes = sliceOf(lines, source);
  const slice = GzipSlice.verified(bytes);
  expect(bytes.length).toBeGreaterThan(2 * 65_536);
  expect(gunzipSync(bytes).toString()).toBe(asText(lines));
  expect(lines.map((_, i) => [eventText(slice, i), streamOf(slice, i).source, slice.times[i]])).toEqual(
    lines.map((line, i) => [line, source(i), 1.7e15 + i * i]),
  );
});

test('no flipped byte gives other text', () => {
  const lines = logLines('app', 0, 20);
  const bytes = sliceOf(lines);
  for (let at = 0; at < bytes.length; at++) {
    const slice = GzipSlice.verified(Buffer.from(bytes.with(at, bytes[at] ^ 0x10)));
    if (slice) expect(slice.text.toString()).toBe(asText(lines));
  }
  expect(GzipSlice.verified(bytes.subarray(0, -1))).toBeUndefined();
});

const inflaters = Object.entries({ 'node:zlib': nodeInflater, 'zlib-sync': addonInflater() });

// The addon is there only on a machine with a compiler.
test.each(inflaters.filter(([, inflate]) => inflate))(
  '%s inflates slices of any size in any order',
  (_name, inflate) => {
    const texts = [1, 1400, 30, 2900, 9000].map((count) => Buffer.from(asText(logLines('app', count, count))));
    const deflated = texts.map((text) => deflateRawSync(text, { finishFlush: constants.Z_FULL_FLUSH }));
    for (const i of [3, 0, 4, 1, 1, 2, 0]) expect(inflate(deflated[i], texts[i].length).equals(texts[i])).toBe(true);
    expect(() => inflate(deflated[1], 10)).toThrow();
    expect(inflate(deflated[2], texts[2].length).equals(texts[2])).toBe(true);
  },
);
