/** Helpers for a stage's `columns`. Once the columns are unknown (undefined), they stay unknown. */

import type { Columns } from '../command.js';

export function joinColumns(a: Columns, b: Columns): Columns {
  return a && b && [...new Set([...a, ...b])];
}

/** The `columns` of a stage that adds these fields. */
export function adding(names: Columns): (before: Columns) => Columns {
  if (names?.length !== 1) return (before) => joinColumns(before, names);
  // Fast path for one name: foreach can make thousands of such stages, and building a Set in each is far slower.
  return (before) => (before?.includes(names[0]) ? before : before?.concat(names));
}
