/** The level of a table's row, which is in the column that is named for it. */

import type { TableLayout } from '../../event/events.js';
import { isLevelKey, type Level, levelNamed } from '../level/names.js';
import { splitCells } from './cells.js';

const levelColumns = new WeakMap<TableLayout, number>();

export function levelInCells(text: string, table: TableLayout): Level | undefined {
  let column = levelColumns.get(table);
  if (column === undefined) {
    const names = table.columns.map((name) => name.replaceAll(' ', ''));
    // Windows exports a number as Level, and the word as LevelDisplayName.
    column = Math.max(names.indexOf('LevelDisplayName'), names.findIndex(isLevelKey));
    levelColumns.set(table, column);
  }
  return column < 0 ? undefined : levelNamed(splitCells(text, table.delimiter)[column] ?? '');
}
