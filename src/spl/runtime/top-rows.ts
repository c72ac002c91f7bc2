/** Rewrites a sort as a top-N when only its first rows are read. A top-N is mergeable, and never spills. */

import type { Step } from '../command.js';

/** Returns steps whose first `wanted` rows are the same as those of `steps`. */
export function withTopRows(steps: readonly Step[], wanted = Number.POSITIVE_INFINITY): Step[] {
  const result = [...steps];
  let rows = wanted;
  for (let i = steps.length - 1; i >= 0; i--) {
    const { command } = steps[i];
    if (command.kind === 'sequential' && command.sorting) result[i] = { ...steps[i], ...command.sorting.top(rows) };
    if (command.kind === 'sequential' && command.maxRows !== undefined) rows = Math.min(rows, command.maxRows);
    else if (!command.keepsEachRow && !showsSortedField(steps[i], steps[i - 1])) rows = Number.POSITIVE_INFINITY;
  }
  return result;
}

/** Whether this is a `table` that keeps the field just sorted by. Rows without it sort last, so a top-N is safe. */
function showsSortedField({ command }: Step, previous: Step | undefined): boolean {
  const field = previous?.command.kind === 'sequential' ? previous.command.sorting?.field : undefined;
  return field !== undefined && command.kind === 'sequential' && command.picks?.includes(field) === true;
}
