/** The slice table of a tsidx. It is packed columns: each slice's size, its number of events, its bounds, and any more. */

import { ByteWriter } from '../../base/bytes.js';
import { BOUND_NAMES } from '../../event/bounds.js';
import type { SliceInfo } from '../reader.js';
import { writeColumn } from './packed-column.js';
import { readColumns } from './reader-kernel.js';

const COLUMNS = ['bytes', 'events', ...BOUND_NAMES] as const;

export interface SliceTable {
  readonly events: Float64Array;
  readonly earliest: Float64Array;
  readonly latest: Float64Array;
  readonly more: readonly Float64Array[];
  slices(isWanted?: (slice: number) => boolean): SliceInfo[];
}

export function encodeSliceTable(slices: readonly SliceInfo[], more: readonly (readonly number[])[]): Buffer {
  const table = new ByteWriter();
  for (const name of COLUMNS) {
    const values = Float64Array.from(slices, (slice) => slice[name]);
    writeColumn(table, values, 0, values.length, name !== 'bytes' && name !== 'events');
  }
  for (const values of more) writeColumn(table, Float64Array.from(values), 0, values.length, false);
  return table.view();
}

export function readSliceTable(table: Buffer, count: number, moreColumns = 0): SliceTable {
  const columns = readColumns(table, COLUMNS.length + moreColumns, count);
  const [bytes, events, earliest, latest, minWriter, maxWriter, minSequence, maxSequence] = columns;
  const slices = (isWanted = (_slice: number): boolean => true): SliceInfo[] => {
    const wanted: SliceInfo[] = [];
    for (let i = 0, offset = 0, firstEvent = 0; i < count; offset += bytes[i], firstEvent += events[i++]) {
      if (!isWanted(i)) continue;
      wanted.push({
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
    return wanted;
  };
  return { events, earliest, latest, more: columns.slice(COLUMNS.length), slices };
}
