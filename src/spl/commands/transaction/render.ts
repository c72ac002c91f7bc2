/** Makes one row of a transaction's events. */

import { compareText } from '../../../base/text.js';
import { MICROS_PER_SECOND } from '../../../time/calendar.js';
import { fromValues, isInternal, numberOf, type Row, setField, type Value, valuesOf } from '../../rows/row.js';
import type { Group } from './grouping.js';

export interface Rendering {
  /** Whether a field keeps a value for each event, in time order, and not its sorted distinct values. */
  isListed(name: string): boolean;
  readonly mvraw: boolean;
  /** The placeholder in a list for an event that lacks the field. */
  readonly nullstr: string;
}

export function renderTransaction(group: Group, { isListed, mvraw, nullstr }: Rendering): Row {
  const events = group.events.toReversed().sort((a, b) => a.time - b.time || 0);
  const rows = events.map(({ row }) => row);
  const found = new Map<string, Value[]>();
  for (const row of rows) for (const [name, value] of row) if (!found.get(name)?.push(value)) found.set(name, [value]);

  const merged = (name: string, values: readonly Value[]): Value | undefined => {
    if (name === '_raw') return mvraw ? fromValues(values.flatMap(valuesOf)) : values.flatMap(valuesOf).join('\n');
    if (isInternal(name)) return values[0];
    if (name === 'linecount') return values.reduce<number>((sum, value) => sum + (numberOf(value) ?? 0), 0);
    if (isListed(name)) return fromValues(rows.flatMap((row) => valuesOf(row.get(name) ?? nullstr)));
    return fromValues([...new Set(values.flatMap(valuesOf))].sort(compareText));
  };
  const result: Row = new Map();
  for (const [name, values] of found) setField(result, name, merged(name, values));
  // Rows without a time were given an infinite one, which must not count towards the duration.
  const times = events.map(({ time }) => time).filter(Number.isFinite);
  return result
    .set('duration', times.length > 0 ? (times[times.length - 1] - times[0]) / MICROS_PER_SECOND : 0)
    .set('eventcount', events.length)
    .set('closed_txn', Number(group.isWhole && group.isClosed));
}
