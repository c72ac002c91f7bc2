/** The slice table of a tsidx. It is eight packed columns: each slice's size, its number of events, and its bounds. */

import { ByteWriter } from '../../base/bytes.js';
import { BOUND_NAMES } from '../../event/bounds.js';
import type { EventSet } from '../event-set.js';
import type { CountPushdown, SliceInfo } from '../reader.js';
import { writeColumn } from './packed-column.js';
import { countParts, readColumns } from './reader-kernel.js';

const COLUMNS = ['bytes', 'events', ...BOUND_NAMES] as const;

export function encodeSliceTable(slices: readonly SliceInfo[]): Buffer {
  const table = new ByteWriter();
  for (const name of COLUMNS) {
    const values = Float64Array.from(slices, (slice) => slice[name]);
    writeColumn(table, values, 0, values.length, name !== 'bytes' && name !== 'events');
  }
  return table.view();
}

export function listSlices(table: Buffer, count: number, holding?: EventSet, pushdown?: CountPushdown): SliceInfo[] {
  const columns = readColumns(table, COLUMNS.length, count);
  const [bytes, events, earliest, latest, minWriter, maxWriter, minSequence, maxSequence] = columns;
  const held = holding ? countParts(holding, events) : events.slice();
  if (pushdown) offer(pushdown, earliest, latest, held);
  const slices: SliceInfo[] = [];
  for (let i = 0, offset = 0, firstEvent = 0; i < count; offset += bytes[i], firstEvent += events[i++]) {
    if (held[i] === 0) continue;
    slices.push({
      offset,
      bytes: bytes[i],
      firstEvent,
      events: events[i],
      earliest: earliest[i],
      latest: latest[i],
      minWriter: minWriter[i],
      maxWriter: maxWriter[i],
      minSequence: minSequence[i],
      maxSequence: maxSequence[i],
    });
  }
  return slices;
}

/** Offers the count of all the slices, and then of each half in turn. The counts of accepted slices become 0. */
function offer(pushdown: CountPushdown, earliest: Float64Array, latest: Float64Array, counts: Float64Array): void {
  let least = earliest[0];
  let most = latest[0];
  let count = 0;
  for (let i = 0; i < counts.length; i++) {
    if (earliest[i] < least) least = earliest[i];
    if (latest[i] > most) most = latest[i];
    count += counts[i];
  }
  if (count === 0 || pushdown(least, most, count)) counts.fill(0);
  else if (counts.length > 1) {
    const half = counts.length >> 1;
    offer(pushdown, earliest.subarray(0, half), latest.subarray(0, half), counts.subarray(0, half));
    offer(pushdown, earliest.subarray(half), latest.subarray(half), counts.subarray(half));
  }
}
