/** How commands change the list of columns. One that is unknown stays so. */

import type { Columns } from './command.js';

export function joinColumns(a: Columns, b: Columns): Columns {
  return a && b && [...new Set([...a, ...b])];
}

/** The `columns` of a stage that adds these fields. */
export function adding(names: Columns): (before: Columns) => Columns {
  return (before) => joinColumns(before, names);
}
