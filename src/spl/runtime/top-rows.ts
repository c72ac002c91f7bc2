/** Turns a sort of which only the first few rows will be read into a top-N, which needs neither disk nor order. */

import type { Step } from '../environment.js';

/** The steps give the same first `wanted` rows as before. */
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

/** Rows that lack the sorted field go last, so the first row tells a table whether any has it. */
function showsSortedField({ command }: Step, previous: Step | undefined): boolean {
  const field = previous?.command.kind === 'sequential' ? previous.command.sorting?.field : undefined;
  return field !== undefined && command.kind === 'sequential' && command.picks?.includes(field) === true;
}
