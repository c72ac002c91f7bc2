/** Packs a frame's rows for the trip from a worker. Cloning them as maps would copy every name again for each row. */

import type { Row, Value } from '../../spl/rows/row.js';
import type { Frame, RowsFrame } from '../api.js';

const END_OF_ROW = -1;

export type PackedFrame = Exclude<Frame, RowsFrame> | (Omit<RowsFrame, 'rows'> & PackedRows);

interface PackedRows {
  readonly names: readonly string[];
  /** For each field of each row, the index of its name. `END_OF_ROW` follows each row. */
  readonly layout: Int32Array;
  readonly values: readonly Value[];
}

export function packFrame(frame: Frame): PackedFrame {
  if (frame.kind !== 'rows') return frame;
  const { rows, ...rest } = frame;
  const indexes = new Map<string, number>();
  const layout: number[] = [];
  const values: Value[] = [];
  for (const row of rows) {
    for (const [name, value] of row) {
      if (!indexes.has(name)) indexes.set(name, indexes.size);
      layout.push(indexes.get(name) as number);
      values.push(value);
    }
    layout.push(END_OF_ROW);
  }
  return { ...rest, names: [...indexes.keys()], layout: Int32Array.from(layout), values };
}

export function unpackFrame(frame: PackedFrame): Frame {
  if (frame.kind !== 'rows') return frame;
  const { names, layout, values, ...rest } = frame;
  const rows: Row[] = [new Map()];
  let next = 0;
  for (const index of layout) {
    if (index === END_OF_ROW) rows.push(new Map());
    else rows[rows.length - 1].set(names[index], values[next++]);
  }
  return { ...rest, rows: rows.slice(0, -1) };
}
