/** How commands change the list of columns. One that is unknown stays so. */

import type { Columns } from '../command.js';

export function joinColumns(a: Columns, b: Columns): Columns {
  return a && b && [...new Set([...a, ...b])];
}

/** The `columns` of a stage that adds these fields. */
export function adding(names: Columns): (before: Columns) => Columns {
  if (names?.length !== 1) return (before) => joinColumns(before, names);
  // foreach has such a stage for each of thousands of columns, and a set of them all for each is far slower.
  return (before) => (before?.includes(names[0]) ? before : before?.concat(names));
}
