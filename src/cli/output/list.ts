/** Prints a list that is already in memory, such as the buckets or the sources. */

import { csvHeader, csvRowWriter } from '../../base/csv.js';
import { printable } from '../../base/text.js';
import { type Screen, screenOf } from '../../render/screen.js';
import { Table } from '../../render/table.js';
import type { ListFormat } from '../flags.js';
import { print, printLines } from './streams.js';

export interface ListColumn<Item> {
  readonly title: string;
  readonly isNumeric?: boolean;
  cell(item: Item, screen: Screen): string;
}

/** JSON and CSV have every property of the items; `columns` are for people. */
export async function printList<Item extends object>(
  items: readonly Item[],
  format: ListFormat,
  columns: readonly ListColumn<Item>[],
): Promise<void> {
  const screen = screenOf(process.stdout);
  if (format === 'table') {
    const cells = items.map((item) => columns.map(({ cell }, i) => [i, cell(item, screen)] as const));
    const table = new Table(columns, cells, screen);
    await printLines([...table.heading, ...cells.flatMap((row) => table.drawRow(row))]);
    return;
  }
  const text = format === 'json' ? items.map((item) => `${JSON.stringify(item)}\n`).join('') : csvOf(items);
  await print(screen.isTerminal ? printable(text) : text);
}

function csvOf(items: readonly object[]): string {
  const records = items.map((item) => new Map(Object.entries(item).flatMap(flattened)));
  const names = [...new Set(records.flatMap((record) => [...record.keys()]))];
  return csvHeader(names) + records.map(csvRowWriter(names, (_name, value) => [value].flat().join('\n'))).join('');
}

/** Gives each property of a nested object its own column, as in `levels.error`. */
function flattened([name, value]: [string, unknown]): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[name, value]];
  return Object.entries(value).map(([key, inner]) => [`${name}.${key}`, inner]);
}
